#include "front/sql/optimizer.h"

#include <algorithm>
#include <map>
#include <set>

#include "compute/expr/program.h"
#include "front/sql/expressions.h"

namespace windrow::sql {
namespace {

/// The rules change nodes in place and append new ones, so the nodes are in no order until
/// `finish`.
class Optimizer {
 public:
  explicit Optimizer(SqlPlan& bound) : bound_(bound), nodes_(bound.plan.nodes) {
    for (const std::vector<NodeIndex>& consumers : bound.plan.consumers())
      is_shared_.push_back(consumers.size() > 1);
  }

  void run() {
    // Consumers come first, so that a condition can go down through several joins.
    for (NodeIndex index = nodes_.size(); index-- > 0;) {
      if (nodes_[index].as<FilterNode>()) keep_only_top_ranks(index);
      if (nodes_[index].as<FilterNode>()) push_into_join(index);
      if (nodes_[index].as<JoinNode>()) push_join_conditions(index);
      if (nodes_[index].as<LimitNode>()) sort_only_first_rows(index);
      if (nodes_[index].as<EventTimeNode>()) read_time_at_source(index);
    }
    finish();
  }

 private:
  template <class Kind>
  Kind* get(NodeIndex index) {
    return std::get_if<Kind>(&nodes_[index].what);
  }

  /// The nearest node of this kind above `index` that has no other consumer, with only nodes
  /// between that compute columns.
  template <class Kind>
  std::optional<NodeIndex> own_producer(NodeIndex index) {
    do {
      index = nodes_[index].inputs[0];
      if (is_shared_[index]) return std::nullopt;
    } while (get<ProjectNode>(index) && !get<ProjectNode>(index)->select);
    return get<Kind>(index) ? std::optional(index) : std::nullopt;
  }

  void sort_only_first_rows(NodeIndex limit) {
    const std::optional<NodeIndex> sort = own_producer<SortNode>(limit);
    if (sort)
      get<SortNode>(*sort)->top = get<LimitNode>(limit)->count + get<LimitNode>(limit)->offset;
  }

  /// A ranking that is then compared with a number is a top-N.
  void keep_only_top_ranks(NodeIndex filter) {
    const std::optional<NodeIndex> index = own_producer<OverNode>(filter);
    OverNode* over = index ? get<OverNode>(*index) : nullptr;
    if (over == nullptr || over->functions.size() != 1 || !is_ranking(over->functions[0].call))
      return;
    for (const Expr& condition : conjuncts_of(get<FilterNode>(filter)->conditions[0])) {
      if (condition.arguments.size() != 2) continue;
      const size_t rank = is_field(condition.arguments[0]) ? 0 : 1;
      const auto* limit = std::get_if<int64_t>(&condition.arguments[1 - rank].literal);
      const std::string& sign = condition.function;
      const std::string below = rank == 0 ? "<" : ">";
      if (limit == nullptr ||
          to_string(condition.arguments[rank].field) != over->functions[0].name ||
          (sign != "=" && sign != below && sign != below + "=")) {
        continue;
      }
      const uint64_t top = std::max<int64_t>(1, sign == below ? *limit - 1 : *limit);
      over->top = std::min(top, over->top.value_or(top));
    }
  }

  /// Takes out of `conditions` those about one side that may act before the join, and moves them.
  void push_to_sides(std::vector<Expr>& conditions, NodeIndex join, Sides allowed) {
    if (conditions.empty()) return;
    const std::string right_name = get<JoinNode>(join)->right_name;
    std::vector<Expr> of_side[2];
    std::vector<Expr> others;
    for (Expr& condition : conjuncts_of(conditions[0])) {
      const Sides sides = sides_of(condition, right_name);
      if (sides.left == sides.right || is_random(condition) ||
          (sides.left ? !allowed.left : !allowed.right)) {
        others.push_back(std::move(condition));
      } else if (sides.left) {
        of_side[0].push_back(std::move(condition));
      } else {
        of_side[1].push_back(on_other_side(condition, right_name));
      }
    }
    conditions.clear();
    if (!others.empty()) conditions = {conjunction_of(std::move(others))};
    for (size_t side = 0; side < 2; ++side) {
      if (!of_side[side].empty())
        filter_input(join, side, conjunction_of(std::move(of_side[side])));
    }
  }

  void filter_input(NodeIndex consumer, size_t side, Expr condition) {
    // A row that is dropped needs no time.
    if (const NodeIndex input = nodes_[consumer].inputs[side];
        get<EventTimeNode>(input) && !is_shared_[input]) {
      return filter_input(input, 0, std::move(condition));
    }
    nodes_.push_back({.what = FilterNode{{std::move(condition)}},
                      .inputs = {nodes_[consumer].inputs[side]},
                      .zone = nodes_[consumer].zone});
    is_shared_.push_back(false);
    push_into_join(nodes_[consumer].inputs[side] = nodes_.size() - 1);
  }

  /// A condition on a join's results may act on a side that the join never fills with nulls.
  void push_into_join(NodeIndex filter) {
    using enum JoinNode::Kind;
    const NodeIndex index = nodes_[filter].inputs[0];
    const JoinNode* join = get<JoinNode>(index);
    if (join == nullptr || is_shared_[index]) return;
    const bool is_asof = std::holds_alternative<JoinNode::AsOf>(join->times);
    std::vector<Expr> conditions = get<FilterNode>(filter)->conditions;
    push_to_sides(conditions, index,
                  {join->kind != kRight && join->kind != kFull,
                   (join->kind == kInner || join->kind == kRight) && !is_asof});
    get<FilterNode>(filter)->conditions = std::move(conditions);
  }

  /// A join's own condition may act on a side whose unmatched rows are dropped anyway.
  void push_join_conditions(NodeIndex index) {
    using enum JoinNode::Kind;
    const JoinNode::Kind kind = get<JoinNode>(index)->kind;
    std::vector<Expr> conditions = get<JoinNode>(index)->conditions;
    push_to_sides(
        conditions, index,
        {kind == kInner || kind == kRight || kind == kSemi, kind != kRight && kind != kFull});
    get<JoinNode>(index)->conditions = std::move(conditions);
  }

  /// A column of a table with no watermark is read as its event time, as the flags would read it,
  /// if nothing else uses that table. Readers have quicker ways with an event time.
  void read_time_at_source(NodeIndex index) {
    const std::optional<Expr> time = get<EventTimeNode>(index)->parsed_time;
    if (!time || !is_field(*time)) return;
    NodeIndex above = nodes_[index].inputs[0];
    if (get<FilterNode>(above) && !is_shared_[above]) above = nodes_[above].inputs[0];
    const WatermarkNode* source = get<WatermarkNode>(above);
    if (source == nullptr || source->has_watermark() || is_shared_[above]) return;
    get<EventTimeNode>(nodes_[above].inputs[0])->parsed_time = time;
    nodes_[index].what = FilterNode();
  }

  NodeIndex placed(NodeIndex index, std::vector<PlanNode>& ordered) {
    if (const auto known = places_.find(index); known != places_.end()) return known->second;
    PlanNode node = std::move(nodes_[index]);
    for (NodeIndex& input : node.inputs) input = placed(input, ordered);
    const auto* filter = node.as<FilterNode>();
    if (filter != nullptr && filter->conditions.empty()) return places_[index] = node.inputs[0];
    ordered.push_back(std::move(node));
    return places_[index] = ordered.size() - 1;
  }

  static std::string_view kind_of(const PlanNode& node) {
    if (node.as<WindowNode>()) return "windows";
    if (node.as<JoinNode>()) return "join";
    if (node.as<OverNode>()) return "over";
    if (node.as<SortNode>()) return "sort";
    if (node.as<LimitNode>()) return "limit";
    if (node.as<UnnestNode>()) return "unnest";
    return node.as<UnionNode>() ? "union" : "";
  }

  /// Puts each node after its inputs, drops filters with no condition, and names the nodes.
  void finish() {
    std::vector<PlanNode> ordered;
    for (SqlPlan::End& sink : bound_.sinks) sink.node = placed(sink.node, ordered);
    for (SqlPlan::End& source : bound_.sources) source.node = places_.at(source.node);
    nodes_ = std::move(ordered);

    std::set<std::string> taken;
    const auto name = [&](PlanNode& node, std::string_view wanted) {
      node.id = wanted;
      for (size_t number = 2; !taken.insert(node.id).second; ++number)
        node.id = fmt::format("{} {}", wanted, number);
      node.name = node.id;
    };
    for (const std::vector<SqlPlan::End>* ends : {&bound_.sources, &bound_.sinks}) {
      for (const SqlPlan::End& end : *ends) name(nodes_[end.node], end.name);
    }
    for (PlanNode& node : nodes_) {
      if (!node.id.empty()) continue;
      const std::string step = nodes_[node.inputs[0]].name;
      if (!kind_of(node).empty()) {
        name(node, kind_of(node));
        continue;
      }
      name(node, step + (node.as<WatermarkNode>() ? " watermark" : " rows"));
      node.name = step;
    }
  }

  SqlPlan& bound_;
  std::vector<PlanNode>& nodes_;
  std::vector<bool> is_shared_;
  std::map<NodeIndex, NodeIndex> places_;
};

}  // namespace

void optimize(SqlPlan& bound) { Optimizer(bound).run(); }

}  // namespace windrow::sql
