#include "front/sql/time_attributes.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "front/sql/expressions.h"
#include "front/sql/windows.h"
#include "plan/rules.h"

namespace windrow::sql {

using Attribute = TimeAttributes::Attribute;

/// Follows one expression up the plan, towards the sources.
class TimeAttributes::Search {
 public:
  Search(const TimeAttributes& times, Evidence evidence)
      : times_(times), builder_(times.builder_), evidence_(evidence) {}

  std::optional<Attribute> at(NodeIndex rows, const Expr& expr) {
    // Views that use one another twice would make the search exponential.
    constexpr size_t kMostSteps = 20'000;
    steps_ += size_of(expr);
    if (steps_ > kMostSteps) return std::nullopt;
    if (const Expr* inner = expr.function == "time" ? only_argument(expr) : nullptr)
      return at(rows, *inner);
    if (const std::optional<Shift> shift = shift_of(expr, builder_.zone()))
      return shifted(at(rows, *shift->time), shift->least, shift->most);
    if (const std::optional<Bucket> bucket = bucket_of(expr, builder_.zone())) {
      evidence_ = Evidence::kSure;
      return shifted(at(rows, bucket->time),
                     1 - range_of(bucket->shape.length, bucket->shape.zone).second, 0);
    }

    const PlanNode& node = builder_.node(rows);
    if (node.as<WatermarkNode>()) return at_source(rows, expr);
    if (const auto* project = node.as<ProjectNode>()) return before(node, *project, expr);
    if (node.as<FilterNode>()) return at(node.inputs[0], expr);
    if (node.as<UnionNode>()) return at_union(rows, expr);
    if (node.as<EventTimeNode>() || node.as<UnnestNode>() || node.as<LimitNode>())
      return shifted(at(node.inputs[0], expr), 0, 0);
    if (!times_.can_move(rows)) return std::nullopt;
    if (const auto* window = node.as<WindowNode>()) return at_window(rows, *window, expr);
    if (const auto* join = node.as<JoinNode>()) return at_join(rows, *join, expr);
    const auto* over = node.as<OverNode>();
    if ((over ? over->ordering : node.as<SortNode>()->ordering) == TimeOrdering::kNone)
      return std::nullopt;
    return beside_time(node.inputs[0], expr, {{rows, 0}});
  }

 private:
  static const Expr* only_argument(const Expr& call) {
    return call.arguments.size() == 1 ? call.arguments.data() : nullptr;
  }

  static std::optional<Attribute> shifted(std::optional<Attribute> time, Nanos least, Nanos most) {
    // Sums of such distances stay far from overflow.
    constexpr Nanos kFarthest = kDay * 366 * 20;
    if (!time || std::max(std::abs(shift(time->least, least) / 2),
                          std::abs(shift(time->most, most) / 2)) > kFarthest) {
      return std::nullopt;
    }
    time->least += least;
    time->most += most;
    if (time->start) time->start->least += least;
    time->is_event_time = false;
    return time;
  }

  /// Makes `any` hold for the values of `one` too. Returns false if it cannot.
  bool widen(Attribute& any, const std::optional<Attribute>& one) const {
    if (!one) return false;
    any.lag = std::max(any.lag, one->lag - one->least);
    any.held_sessions.insert(one->held_sessions.begin(), one->held_sessions.end());
    return std::ranges::all_of(one->claims, [&](const auto& claim) {
      return builder_.means_same(any.claims.insert(claim).first->second, claim.second);
    });
  }

  std::optional<Attribute> before(const PlanNode& node, const ProjectNode& project,
                                  const Expr& expr) {
    const std::vector<NamedExpr>& definitions = project.select ? *project.select : project.lets;
    bool has_changed = false;
    const Expr inner = rewritten(expr, [&](const Expr& part) -> std::optional<Expr> {
      if (!is_field(part)) return std::nullopt;
      const auto found = std::ranges::find(definitions, to_string(part.field), &NamedExpr::name);
      has_changed |= found != definitions.end();
      return found != definitions.end() ? std::optional(found->expr) : std::nullopt;
    });
    // A let may use an earlier let of the same node.
    const NodeIndex own = &node - builder_.plan().nodes.data();
    return at(has_changed && !project.select ? own : node.inputs[0], inner);
  }

  std::optional<Attribute> at_source(NodeIndex rows, const Expr& expr) const {
    const size_t index = *builder_.sources_of(rows).begin();
    const Source& source = builder_.sources()[index];
    const Attribute own{.base = {rows, 0}, .is_event_time = true, .claims = {{index, expr}}};
    const auto own_if = [&](bool holds) { return holds ? std::optional(own) : std::nullopt; };
    const Expr definition = builder_.definition_of(rows, expr);
    if (source.time)
      return own_if(builder_.means_same(builder_.definition_of(rows, *source.time), definition));
    if (is_processing_time(definition)) return own_if(!source.stays_without_watermark);
    if (!source.watermark.has_watermark()) return std::nullopt;
    if (source.declared_time)
      return own_if(
          builder_.means_same(builder_.definition_of(rows, *source.declared_time), definition));
    const bool holds_times =
        is_field(expr) && find_name(to_strings(source.facts.time_fields), to_string(expr.field));
    const bool is_endless = !source.facts.ends;
    // A pipe's rows have not been looked at, so only the delay says that it has times.
    const bool is_unseen = !source.facts.bytes && source.facts.time_fields.empty();
    return own_if(evidence_ == Evidence::kSure || (holds_times && is_endless) ||
                  (evidence_ == Evidence::kLikely && (holds_times || is_endless || is_unseen)));
  }

  /// An input whose watermark stands still until it ends has no late rows, whatever its times.
  std::optional<Attribute> at_union(NodeIndex rows, const Expr& expr) {
    std::optional<Attribute> all;
    bool are_event_times = true;
    for (const NodeIndex input : builder_.node(rows).inputs) {
      const std::optional<Attribute> one = at(input, expr);
      are_event_times &= one && one->is_event_time;
      if (!one && !times_.can_move(input)) continue;
      // Each column of a union is a base of its own.
      if (!all) all = {{rows, std::hash<std::string>()(to_string(expr.field))}, kBeforeTime};
      if (!widen(*all, one)) return std::nullopt;
    }
    if (all) all->is_event_time = are_event_times;
    return all;
  }

  /// For an operator whose results have `time`, its input's event time: `expr` as an attribute of
  /// those results, if it is at a known distance from that time.
  std::optional<Attribute> beside_time(NodeIndex input, const Expr& expr, const Attribute& time) {
    const Use& use = times_.uses_.at(input);
    if (!use.attribute) return std::nullopt;
    if (builder_.means_same(use.time, expr)) return time;
    const std::optional<Attribute> own = at(input, expr);
    if (!own || own->base != use.attribute->base) return std::nullopt;
    return shifted(time, own->least - use.attribute->most, own->most - use.attribute->least);
  }

  std::optional<Attribute> at_window(NodeIndex rows, const WindowNode& window, const Expr& expr) {
    const WindowShape& shape = window.windows.shape;
    if (shape.kind == WindowKind::kGlobal || !is_field(expr)) return std::nullopt;
    // A window closes when the watermark reaches its end, and watermarks are whole milliseconds.
    const Attribute end{{rows, 0}, -kMillisecond};
    const std::string name = to_string(expr.field);
    const bool is_uneven = shape.kind == WindowKind::kSession;
    const auto [shortest, most] = range_of(shape.length, shape.zone);
    if (name == window.end_field) return shifted(end, 0, 0);
    if (name == window.max_field) return shifted(end, -kMillisecond, -kMillisecond);
    if (name == window.start_field) {
      // A session's start may be any distance before its end, but it is never behind a watermark
      // that is held back for it.
      std::optional<Attribute> start =
          is_uneven ? Attribute{{rows, 1}}
                    : shifted(end, -most, shape.kind == WindowKind::kCumulate ? 0 : -shortest);
      if (start) start->start = {rows};
      if (is_uneven) start->held_sessions = {rows};
      return start;
    }
    const auto key = std::ranges::find(window.parsed_keys, name, &NamedExpr::name);
    const bool is_key = key != window.parsed_keys.end();
    if (is_uneven || (!is_key && window.gives != WindowNode::Gives::kRows)) return std::nullopt;
    // The time of a window's row lies within the window.
    const std::optional<Attribute> time = shifted(end, -most, window.windows.closed_right ? 0 : -1);
    return time ? beside_time(builder_.node(rows).inputs[0], is_key ? key->expr : expr, *time)
                : std::nullopt;
  }

  std::optional<Attribute> at_join(NodeIndex rows, const JoinNode& join, const Expr& expr) {
    const std::vector<NodeIndex>& inputs = builder_.node(rows).inputs;
    if (expr.function == "coalesce" && !expr.arguments.empty()) {
      Attribute any{{rows, 2 + std::hash<std::string_view>()(expr.place.text()) / 2}, kBeforeTime};
      for (const Expr& argument : expr.arguments) {
        if (!widen(any, at(rows, argument))) return std::nullopt;
      }
      return any;
    }
    const Sides sides = sides_of(expr, join.right_name);
    if (sides.left && sides.right) return std::nullopt;
    const Expr own = sides.right ? on_other_side(expr, join.right_name) : expr;
    const size_t side = sides.right ? 1 : 0;
    // A row is kept until the other side's watermark has passed all its matches.
    if (const auto* within = std::get_if<JoinNode::Within>(&join.times)) {
      const Nanos wait = std::max<Nanos>(0, sides.right ? -within->least : within->most);
      return beside_time(inputs[side], own, {{rows, side}, wait});
    }
    if (sides.right) return std::nullopt;
    if (std::holds_alternative<JoinNode::AsOf>(join.times))
      return beside_time(inputs[0], own, {{rows, 0}});
    return join.left.postponement == 0 ? shifted(at(inputs[0], own), 0, 0) : std::nullopt;
  }

  const TimeAttributes& times_;
  PlanBuilder& builder_;
  Evidence evidence_;
  size_t steps_ = 0;
};

bool TimeAttributes::can_move(NodeIndex rows) const {
  return builder_.any_source_of(rows,
                                [](const Source& one) { return one.watermark.has_watermark(); });
}

std::optional<Attribute> TimeAttributes::find(NodeIndex rows, const Expr& expr,
                                              Evidence evidence) const {
  return Search(*this, evidence).at(rows, expr);
}

const Expr* TimeAttributes::best_of(NodeIndex rows, std::span<const Expr> exprs) const {
  const Expr* best = nullptr;
  std::pair<bool, Nanos> least;
  for (const Expr& expr : exprs) {
    const std::optional<Attribute> time = find(rows, expr, Evidence::kNone);
    if (!time) continue;
    // Going by a start holds back every other consumer of its window.
    const std::pair cost(time->start.has_value(), time->lag - time->least);
    if (best == nullptr || cost < least) std::tie(best, least) = std::pair(&expr, cost);
  }
  return best;
}

Nanos TimeAttributes::use_as_event_time(NodeIndex& rows, const Expr& time, std::string_view subject,
                                        std::optional<Instant> if_null) {
  const std::optional<Attribute> attribute = find(rows, time, Evidence::kSure);
  if (attribute) {
    for (const auto& [index, own] : attribute->claims) {
      Source& source = builder_.sources()[index];
      if (!source.time) source.time = own;
      if (is_processing_time(builder_.definition_of(source.rows, own)))
        source.watermark = {.processing_time = true, .clock_field = source.watermark.clock_field};
    }
    std::set<NodeIndex> held = attribute->held_sessions;
    if (attribute->start) held.insert(attribute->start->window);
    for (const NodeIndex window : held)
      std::get<WindowNode>(builder_.plan().nodes[window].what).passes_on_starts = true;
  }
  for (const size_t index : builder_.sources_of(rows)) {
    Source& source = builder_.sources()[index];
    if (source.watermark.has_watermark()) continue;
    source.stays_without_watermark = true;
    if (source.facts.ends) continue;
    time.place.refuse(Phrase(
        "{} never ends and has no watermark, so {} would wait for ever; say how long to wait for "
        "stragglers, with a WATERMARK clause or as in {}",
        quote(source.name), subject, opt::kDelay.with("5s")));
  }
  if (!attribute && !builder_.ends(rows)) {
    time.place.refuse(fmt::format(
        "the input never ends and its watermark says nothing of this time, so {} would wait for "
        "ever; use the table's event time, or a bound of an earlier window",
        subject));
  }
  const bool stands_still = !can_move(rows);
  if (!attribute || !attribute->is_event_time) {
    Expr parsed = time;
    if (if_null && !attribute) {
      parsed = call_at(time.place, "coalesce",
                       {call_at(time.place, "time", {time}),
                        call_at(time.place, "time", {literal_expr(format_time(*if_null, {}))})});
    }
    rows = builder_.add(EventTimeNode{.parsed_time = std::move(parsed)}, {rows}, time.place);
  }
  uses_.insert_or_assign(rows, Use{time, attribute});
  return stands_still ? 0 : attribute ? attribute->postponement() : kAfterTime;
}

void TimeAttributes::use_arrival_order(NodeIndex& rows, const Place& place) {
  const PlanNode* node = &builder_.node(rows);
  while (node->as<ProjectNode>() || node->as<FilterNode>()) node = &builder_.node(node->inputs[0]);
  if (node->as<WatermarkNode>() || node->as<WindowNode>()) return;
  const Expr same_for_all = call_at(place, "time", {literal_expr(format_time(0, {}))});
  rows = builder_.add(EventTimeNode{.parsed_time = same_for_all}, {rows}, place);
}

void TimeAttributes::settle_sources() {
  std::vector<PlanNode>& nodes = builder_.plan().nodes;
  const auto has_watermark = [](const Source& source) { return source.watermark.has_watermark(); };
  // An option about watermarks is in order if any table has one.
  if (std::ranges::none_of(builder_.sources(), has_watermark))
    check_watermark(builder_.sources()[0].watermark, builder_.plan().triggers_use_clock());
  for (Source& source : builder_.sources()) {
    const NodeIndex event_time = nodes[source.rows].inputs[0];
    // A table whose time nothing uses has no late rows, and needs no time at all.
    if (!source.time && time_use_after(builder_.plan(), event_time) == TimeUse::kNone) continue;
    nodes[source.rows].what = source.watermark;
    if (source.watermark.processing_time) continue;
    std::get<EventTimeNode>(nodes[event_time].what).parsed_time =
        source.time ? source.time : source.declared_time;
  }
}

}  // namespace windrow::sql
