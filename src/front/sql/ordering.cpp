// OVER windows and ORDER BY.

#include <algorithm>

#include "base/text.h"
#include "exec/column_names.h"
#include "exec/over/window_functions.h"
#include "front/sql/stages.h"
#include "plan/metadata.h"

namespace windrow::sql {
namespace {

/// True if the function gives nothing for a row before its whole partition is there.
bool needs_whole_partition(const OverNode::Function& function) {
  const std::string& name = function.call.function;
  return name == "ntile" || name == "percent_rank" || name == "cume_dist" ||
         (!function.frame.end && name != "lag" && name != "lead");
}

bool same_key(const SortKey& one, const SortKey& other) {
  return same_expr(one.expr, other.expr) && one.is_descending == other.is_descending &&
         one.nulls_first == other.nulls_first;
}

bool same_function(const OverNode::Function& one, const OverNode::Function& other) {
  const auto parts = [](const OverNode::Function& function) {
    const OverNode::Frame& frame = function.frame;
    return std::tie(frame.counts_rows, frame.start, frame.end, function.ignores_nulls);
  };
  return same_expr(one.call, other.call) && parts(one) == parts(other);
}

/// Makes the first sort key the event time, and returns the postponement.
Nanos use_first_key_as_time(Planning& planning, NodeIndex& rows, SortKey& first,
                            std::string_view subject) {
  const bool is_arrival = is_processing_time(planning.builder.definition_of(rows, first.expr));
  const Nanos postponement = planning.times.use_as_event_time(rows, first.expr, subject);
  if (is_arrival) first.expr = field_at(first.expr.place, metadata::path(metadata::kTime));
  return postponement;
}

void choose_ordering(Planning& planning, NodeIndex& rows, OverNode& node) {
  if (const Expr* time = planning.times.best_of(rows, node.keys)) {
    node.ordering = TimeOrdering::kSameTime;
    node.postponement = planning.times.use_as_event_time(rows, *time, "OVER");
    return;
  }
  const bool ascends = !node.order.empty() && !node.order[0].is_descending;
  const auto unbounded = std::ranges::find_if(node.functions, [&](const auto& function) {
    return !ascends || is_ranking(function.call) || needs_whole_partition(function);
  });
  const bool ends = planning.builder.ends(rows);
  if (!ends && unbounded != node.functions.end()) {
    unbounded->call.place.refuse(fmt::format(
        "the input never ends, so neither do the partitions of this OVER; partition by a window "
        "too, as with time_bucket(INTERVAL '1' MINUTE, ts){}",
        is_ranking(unbounded->call) ? ""
                                    : ", or order by the time, ascending, with a frame that ends"));
  }
  const bool has_interval =
      std::ranges::any_of(node.functions, measures_time, &OverNode::Function::frame);
  const Evidence evidence = has_interval ? Evidence::kSure : Evidence::kLikely;
  if (ends && (unbounded != node.functions.end() ||
               !planning.times.find(rows, node.order[0].expr, evidence)))
    return;
  node.ordering = TimeOrdering::kAscending;
  node.postponement = use_first_key_as_time(planning, rows, node.order[0], "OVER");
}

}  // namespace

/// Adds what the named window that `spec` extends has, looking among the first `visible`.
WindowSpec OverCalls::completed(WindowSpec spec, size_t visible) const {
  if (!spec.base) return spec;
  std::vector<std::string> names;
  for (size_t at = 0; at < visible; ++at) names.push_back(select_.windows[at].first.text);
  const std::optional<size_t> index = find_name(names, spec.base->text);
  if (!index) {
    spec.base->place.refuse(fmt::format("there is no window {}; {}", quote(spec.base->text),
                                        names.empty()
                                            ? "define it in a WINDOW clause"
                                            : suggest(spec.base->text, names, "windows")));
  }
  WindowSpec base = completed(select_.windows[*index].second, *index);
  if (!spec.keys.empty() || (!spec.order.empty() && !base.order.empty()) ||
      (spec.frame && base.frame)) {
    spec.place.refuse("this can only add an order or a frame that the named window lacks");
  }
  if (!spec.order.empty()) base.order = std::move(spec.order);
  if (spec.frame) base.frame = spec.frame;
  return base;
}

Expr OverCalls::flattened(const Expr& expr) {
  return rewritten(expr, [&](const Expr& part) -> std::optional<Expr> {
    if (part.function == "ignore nulls") part.place.refuse("IGNORE NULLS needs an OVER clause");
    // With no OVER, these are Flink's names for the aggregates `first` and `last`.
    if (part.function == "first_value" || part.function == "last_value") {
      Expr aggregate = part;
      aggregate.function.resize(aggregate.function.find('_'));
      return aggregate;
    }
    if (part.function != kOver) return std::nullopt;
    const WindowSpec spec = completed(script_.windows[std::get<int64_t>(part.arguments[1].literal)],
                                      select_.windows.size());
    OverNode::Function function{.call = part.arguments[0]};
    function.ignores_nulls = function.call.function == "ignore nulls";
    if (function.ignores_nulls) function.call = part.arguments[0].arguments[0];
    // Without a frame, a row sees those up to its last peer, and without an order all are peers.
    function.frame = spec.frame.value_or(OverNode::Frame());
    if (measures_time(function.frame) && spec.order.size() != 1)
      spec.place.refuse("a RANGE with an interval needs an ORDER BY of one time");
    if (!function.frame.counts_rows && spec.order.empty()) function.frame = {false, {}, {}};

    std::vector<Expr> parts = function.call.arguments;
    parts.insert(parts.end(), spec.keys.begin(), spec.keys.end());
    for (const SortKey& key : spec.order) parts.push_back(key.expr);
    parts.push_back(literal_expr(std::ssize(calls_)));
    calls_.push_back({std::move(function), spec});
    return call_at(calls_.back().function.call.place, kOver, std::move(parts));
  });
}

void OverCalls::compute(Planning& planning, BoundTable& table, std::span<Expr* const> exprs) const {
  std::vector<OverNode> nodes;
  const auto replace = [&](const Expr& part) -> std::optional<Expr> {
    if (part.function != kOver) return std::nullopt;
    auto [function, spec] = calls_[std::get<int64_t>(part.arguments.back().literal)];
    auto next = part.arguments.begin();
    for (Expr& argument : function.call.arguments) argument = *next++;
    for (Expr& key : spec.keys) key = *next++;
    for (SortKey& key : spec.order) key.expr = *next++;
    for (const Expr& one : part.arguments) {
      if (find_part(one, [](const Expr& e) { return e.function == kOver; }) != nullptr)
        part.place.refuse("one OVER cannot be inside another; compute it in a subquery");
    }
    auto node = nodes.begin();
    while (node != nodes.end() && !(std::ranges::equal(node->keys, spec.keys, same_expr) &&
                                    std::ranges::equal(node->order, spec.order, same_key))) {
      ++node;
    }
    if (node == nodes.end()) node = nodes.insert(node, {spec.keys, spec.order});
    for (const OverNode::Function& known : node->functions) {
      if (same_function(known, function)) return field_at(part.place, {known.name});
    }
    function.name = planning.builder.new_name(default_name(function.call));
    return field_at(part.place, {node->functions.emplace_back(std::move(function)).name});
  };
  for (Expr* expr : exprs) *expr = rewritten(*expr, replace);
  for (OverNode& node : nodes) {
    assign_windows(planning, table);
    choose_ordering(planning, table.rows, node);
    const Place place = node.functions[0].call.place;
    table.rows = planning.builder.add(std::move(node), {table.rows}, place);
  }
}

void sort(Planning& planning, BoundTable& table, std::vector<SortKey> order, const Place& place) {
  assign_windows(planning, table);
  SortNode node{std::move(order)};
  SortKey& first = node.order[0];
  const bool ends = planning.builder.ends(table.rows);
  if (!ends && first.is_descending) {
    place.refuse(
        "the input never ends, so ORDER BY must start with the time, ascending; for the highest "
        "rows of each window, use row_number() OVER (PARTITION BY the window ...)");
  }
  if (!ends ||
      (!first.is_descending && planning.times.find(table.rows, first.expr, Evidence::kNone))) {
    node.ordering = TimeOrdering::kAscending;
    node.postponement = use_first_key_as_time(planning, table.rows, first, "ORDER BY");
  }
  table.rows = planning.builder.add(std::move(node), {table.rows}, place);
}

}  // namespace windrow::sql
