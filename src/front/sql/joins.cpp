// Tells from a join's condition whether it is a window, interval, ASOF or lookup join.

#include <algorithm>

#include "base/text.h"
#include "front/sql/stages.h"

namespace windrow::sql {
namespace {

// A null time matches nothing. Where no watermark moves, it stands far from the other side's times.
constexpr Instant kNoLeftTime = kBeforeTime / 8 * 7;
constexpr Instant kNoRightTime = kAfterTime / 8 * 7;

}  // namespace

/// A condition which says that `right` less `left` lies between two bounds. Each is an expression
/// of its side's own columns.
struct Join::Comparison {
  Expr left;
  Expr right;
  std::optional<Nanos> least;
  std::optional<Nanos> most;
  bool has_interval = false;
  bool is_exact = true;  ///< False if the bounds are wider than the condition, as with months.
};

Join::Join(Planning& planning, BoundTable left, BoundTable right, const Place& place)
    : planning_(planning), left_(std::move(left)), right_(std::move(right)), place_(place) {
  if (++planning.joins > kMostJoins)
    place.refuse(fmt::format("a script may have at most {} joins", kMostJoins));
  assign_windows(planning, left_);
  assign_windows(planning, right_);
  node_.right_name = planning.builder.new_name("");
  for (BoundColumn& column : right_.columns)
    column.path = on_other_side(column.path, node_.right_name);
}

BoundTable Join::both() const {
  BoundTable all = left_;
  all.columns.insert(all.columns.end(), right_.columns.begin(), right_.columns.end());
  return all;
}

std::optional<Join::Comparison> Join::comparison_in(const Expr& condition) const {
  const std::string& sign = condition.function;
  if (sign != "=" && sign != "<" && sign != "<=" && sign != ">" && sign != ">=")
    return std::nullopt;
  const Zone& zone = planning_.builder.zone();
  const Expr& first = condition.arguments[0];
  const Expr& second = condition.arguments[1];
  Shift one = shift_of(first, zone).value_or(Shift{&first});
  Shift other = shift_of(second, zone).value_or(Shift{&second});
  bool has_interval = one.time != &first || other.time != &second;
  // A difference of times may be compared with an interval, as in `b.ts - a.ts <= interval '5s'`.
  if (const auto length = exact_interval(second);
      length && first.function == "-" && !has_interval) {
    one = {first.arguments.data()};
    other = {&first.arguments[1], *length, *length};
    has_interval = true;
  }
  const Sides of_one = sides_of(*one.time);
  const Sides of_other = sides_of(*other.time);
  if (of_one.left == of_one.right || of_other.left == of_other.right ||
      of_one.left == of_other.left)
    return std::nullopt;
  bool is_at_most = sign[0] != '>';
  bool is_at_least = sign[0] != '<';
  if (of_one.left) {
    std::swap(one, other);
    std::swap(is_at_most, is_at_least);
  }
  Comparison found{*other.time, on_other_side(*one.time, node_.right_name)};
  const Nanos strictness = sign.back() == '=' ? 0 : 1;
  // Bounds beyond a few decades would bring the stand-ins for null together.
  const auto usable = [](Nanos bound) {
    return bound > kBeforeTime / 8 && bound < kAfterTime / 8 ? std::optional(bound) : std::nullopt;
  };
  if (is_at_least) found.least = usable(shift(shift(other.least, -one.most), strictness));
  if (is_at_most) found.most = usable(shift(shift(other.most, -one.least), -strictness));
  found.has_interval = has_interval;
  found.is_exact = one.least == one.most && other.least == other.most &&
                   is_at_least == found.least.has_value() && is_at_most == found.most.has_value();
  return found;
}

void Join::use_event_times(const Expr& left_time, const Expr& right_time) {
  node_.left.postponement =
      planning_.times.use_as_event_time(left_.rows, left_time, "this join", kNoLeftTime);
  node_.right.postponement =
      planning_.times.use_as_event_time(right_.rows, right_time, "this join", kNoRightTime);
}

/// Looks for two times whose difference is bounded both ways, and takes the conditions that say so.
bool Join::bound_by_time(std::vector<Expr>& conditions) {
  std::vector<std::optional<Comparison>> comparisons;
  for (const Expr& condition : conditions) comparisons.push_back(comparison_in(condition));
  const auto is_of = [](const std::optional<Comparison>& one, const Comparison& pair) {
    return one && same_expr(one->left, pair.left) && same_expr(one->right, pair.right);
  };
  std::optional<Comparison> best;
  std::tuple<int, Nanos, Nanos> least_cost;
  for (const std::optional<Comparison>& candidate : comparisons) {
    if (!candidate) continue;
    Comparison all = *candidate;
    for (const std::optional<Comparison>& one : comparisons) {
      if (!is_of(one, all)) continue;
      all.least = std::max(all.least, one->least);
      if (one->most) all.most = std::min(all.most.value_or(kAfterTime), *one->most);
      all.has_interval |= one->has_interval;
    }
    if (!all.least || !all.most || *all.least > *all.most) continue;
    const Evidence evidence = all.has_interval ? Evidence::kSure : Evidence::kNone;
    const auto left = planning_.times.find(left_.rows, all.left, evidence);
    const auto right = planning_.times.find(right_.rows, all.right, evidence);
    const bool fits_left = left || planning_.builder.ends(left_.rows);
    const bool fits_right = right || planning_.builder.ends(right_.rows);
    // With no interval, only two time attributes show that the condition is about times.
    if (!(left && right) && !all.has_interval) continue;
    // A side that ends can be a lookup instead. If both are endless, the error names what is
    // missing.
    if ((!fits_left && planning_.builder.ends(right_.rows)) ||
        (!fits_right && planning_.builder.ends(left_.rows))) {
      continue;
    }
    const std::tuple cost(left && right ? (left->start || right->start ? 1 : 0) : 2,
                          *all.most - *all.least, left ? left->lag - left->least : 0);
    if (!best || cost < least_cost) std::tie(best, least_cost) = std::pair(all, cost);
  }
  if (!best) return false;
  node_.times = JoinNode::Within{*best->least, *best->most};
  use_event_times(best->left, best->right);
  std::vector<Expr> others;
  for (size_t at = 0; at < conditions.size(); ++at) {
    if (!is_of(comparisons[at], *best) || !comparisons[at]->is_exact)
      others.push_back(std::move(conditions[at]));
  }
  conditions = std::move(others);
  return true;
}

/// Takes the inequality of an ASOF join. Conditions on the right side alone choose its candidates.
void Join::order_by_time(std::vector<Expr>& conditions) {
  std::optional<Comparison> order;
  std::vector<Expr> others;
  std::vector<Expr> of_right;
  for (Expr& condition : conditions) {
    const Sides sides = sides_of(condition);
    const std::optional<Comparison> found = comparison_in(condition);
    if (!sides.left && sides.right) {
      of_right.push_back(on_other_side(condition, node_.right_name));
    } else if (!sides.right || (found && condition.function == "=")) {
      others.push_back(std::move(condition));
    } else if (found && !order && !found->has_interval && found->most) {
      order = found;
    } else {
      condition.place.refuse(
          "an ASOF join takes equal keys and one condition of the form left.time >= right.time, or "
          "with >; put other conditions in WHERE");
    }
  }
  if (!order) place_.refuse("an ASOF join needs a condition such as left.time >= right.time");
  conditions = std::move(others);
  planning_.builder.filter(right_.rows, std::move(of_right));
  node_.times = JoinNode::AsOf{*order->most < 0};
  use_event_times(order->left, order->right);
}

std::vector<Source*> Join::own_sources_of_right() const {
  PlanBuilder& builder = planning_.builder;
  std::vector<Source*> own;
  for (const size_t index : builder.sources_of(right_.rows)) {
    if (!builder.sources_of(left_.rows).contains(index)) own.push_back(&builder.sources()[index]);
  }
  return own;
}

/// With no bound on time, one side is read to its end and kept. That side becomes the right one.
void Join::choose_lookup(std::vector<Expr>& conditions) {
  using enum JoinNode::Kind;
  PlanBuilder& builder = planning_.builder;
  const auto bytes_of = [&](const BoundTable& side) {
    double bytes = 0;
    for (const size_t index : builder.sources_of(side.rows))
      bytes += static_cast<double>(builder.sources()[index].facts.bytes.value_or(UINT64_MAX));
    return bytes;
  };
  if (!builder.ends(left_.rows) && !builder.ends(right_.rows)) {
    for (Source* source : own_sources_of_right())
      source->facts.ends |= source->facts.is_followed && !source->time;
  }
  // Sizes may differ after a resume, and which side has a watermark decides which rows are late.
  const bool goes_by_size =
      !builder.options().has(opt::kCheckpoint) &&
      !builder.any_source_of(left_.rows, [](auto& one) { return one.watermark.has_watermark(); });
  const bool is_left_better =
      builder.ends(left_.rows) &&
      (!builder.ends(right_.rows) || (goes_by_size && 4 * bytes_of(left_) < bytes_of(right_)));
  if (is_left_better && may_swap_ && node_.kind < kSemi) {
    std::swap(left_.rows, right_.rows);
    node_.kind = node_.kind == kLeft ? kRight : node_.kind == kRight ? kLeft : node_.kind;
    for (Expr& condition : conditions) condition = on_other_side(condition, node_.right_name);
    for (BoundTable* side : {&left_, &right_}) {
      for (BoundColumn& column : side->columns)
        column.path = on_other_side(column.path, node_.right_name);
    }
  }
  if (!builder.ends(right_.rows)) {
    place_.refuse(
        "the input never ends, so this join would keep its rows for ever; bound the difference of "
        "their times, as in b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' HOUR, or join the same "
        "window of both, or use ASOF JOIN");
  }
  if (!builder.ends(left_.rows) && (node_.kind == kRight || node_.kind == kFull)) {
    place_.refuse(
        "the input never ends, so a row of the other table can never be known to have no match; "
        "keep only the endless side's rows, or bound the join by time");
  }
  node_.right.postponement = kAfterTime;
}

NodeIndex Join::finish(JoinNode::Kind kind, bool is_asof, std::vector<Expr> conditions) {
  node_.kind = kind;
  if (is_asof) {
    order_by_time(conditions);
  } else if (!bound_by_time(conditions)) {
    choose_lookup(conditions);
  }
  // A right side that is kept whole anyway is read first, so that no left row need be kept.
  for (const Source* source : own_sources_of_right()) {
    if (!node_.has_times() || (source->facts.ends && !source->watermark.has_watermark()))
      std::get<ScanNode>(planning_.builder.plan().nodes[source->scan].what).is_read_first = true;
  }
  for (Expr& condition : conditions) {
    std::vector<Expr>& pair = condition.arguments;
    const Sides first = condition.function == "=" ? sides_of(pair[0]) : Sides();
    const Sides second = condition.function == "=" ? sides_of(pair[1]) : Sides();
    if (first.left == first.right || second.left == second.right || first.left == second.left) {
      node_.conditions.push_back(std::move(condition));
      continue;
    }
    node_.left.keys.push_back(pair[first.left ? 0 : 1]);
    node_.right.keys.push_back(on_other_side(pair[first.left ? 1 : 0], node_.right_name));
  }
  if (!node_.conditions.empty()) node_.conditions = {conjunction_of(std::move(node_.conditions))};
  return planning_.builder.add(node_, {left_.rows, right_.rows}, place_);
}

}  // namespace windrow::sql
