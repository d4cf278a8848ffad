#include "front/sql/expressions.h"

#include <algorithm>

#include "base/text.h"
#include "compute/aggregate/call.h"
#include "compute/expr/program.h"
#include "front/sql/syntax.h"

namespace windrow::sql {
namespace {

bool begins_with(const FieldPath& path, const std::string& name) {
  return !path.empty() && path[0] == FieldPath::value_type(name);
}

}  // namespace

Expr call_at(const Place& place, std::string_view function, std::vector<Expr> arguments) {
  return {Expr::Form::kCall, {}, {}, std::string(function), std::move(arguments), place};
}

Expr field_at(const Place& place, FieldPath path) {
  return {Expr::Form::kField, {}, std::move(path), {}, {}, place};
}

bool same_expr(const Expr& one, const Expr& other) {
  return same_expr_by(one, other, std::equal_to<>());
}

bool same_expr_by(const Expr& one, const Expr& other,
                  const std::function<bool(const std::string&, const std::string&)>& same_step) {
  const auto steps_match = [&](const auto& a, const auto& b) {
    const auto* name = std::get_if<std::string>(&a);
    const auto* other_name = std::get_if<std::string>(&b);
    return name != nullptr && other_name != nullptr ? same_step(*name, *other_name) : a == b;
  };
  const auto arguments_match = [&](const Expr& a, const Expr& b) {
    return same_expr_by(a, b, same_step);
  };
  // A name with dots, as a CSV header may have, can be written as one step or as several.
  const bool fields_match = std::ranges::equal(one.field, other.field, steps_match) ||
                            to_string(one.field) == to_string(other.field);
  return one.form == other.form && one.literal == other.literal && one.function == other.function &&
         fields_match && std::ranges::equal(one.arguments, other.arguments, arguments_match);
}

Expr rewritten(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replace) {
  if (std::optional<Expr> other = replace(expr)) return std::move(*other);
  Expr copy{expr.form, expr.literal, expr.field, expr.function, {}, expr.place, expr.has_filter};
  for (const Expr& argument : expr.arguments)
    copy.arguments.push_back(rewritten(argument, replace));
  return copy;
}

const Expr* find_part(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  if (test(expr)) return &expr;
  for (const Expr& argument : expr.arguments) {
    if (const Expr* found = find_part(argument, test)) return found;
  }
  return nullptr;
}

std::vector<Expr> conjuncts_of(const Expr& condition) {
  const std::vector<Expr>& parts = condition.arguments;
  if (condition.function == "between" && parts.size() == 3) {
    return {call_at(condition.place, ">=", {parts[0], parts[1]}),
            call_at(condition.place, "<=", {parts[0], parts[2]})};
  }
  if (condition.function != "and") return {condition};
  std::vector<Expr> all;
  for (const Expr& part : parts) std::ranges::move(conjuncts_of(part), std::back_inserter(all));
  return all;
}

Expr conjunction_of(std::vector<Expr> conditions) {
  const Place place = conditions[0].place;
  return conditions.size() == 1 ? std::move(conditions[0])
                                : call_at(place, "and", std::move(conditions));
}

size_t size_of(const Expr& expr) {
  size_t size = 1;
  for (const Expr& argument : expr.arguments) size += size_of(argument);
  return size;
}

bool is_aggregate(const Expr& expr) {
  return std::ranges::count(aggregate_functions(), expr.function, &AggregateFunction::name) > 0;
}

bool is_ranking(const Expr& call) {
  return call.function == "row_number" || call.function == "rank" || call.function == "dense_rank";
}

bool has_subquery(const Expr& expr) {
  return expr.function == kExists || expr.function == kSubquery ||
         std::ranges::any_of(expr.arguments, has_subquery);
}

bool uses_row(const Expr& expr) { return find_part(expr, is_field) != nullptr || is_random(expr); }

Sides sides_of(const Expr& expr, const std::string& right_name) {
  Sides sides;
  find_part(expr, [&](const Expr& part) {
    if (is_field(part)) (begins_with(part.field, right_name) ? sides.right : sides.left) = true;
    return false;
  });
  return sides;
}

FieldPath on_other_side(FieldPath path, const std::string& right_name) {
  if (begins_with(path, right_name)) {
    path.erase(path.begin());
  } else {
    path.insert(path.begin(), right_name);
  }
  return path;
}

Expr on_other_side(const Expr& expr, const std::string& right_name) {
  return rewritten(expr, [&](const Expr& part) -> std::optional<Expr> {
    if (!is_field(part)) return std::nullopt;
    return field_at(part.place, on_other_side(part.field, right_name));
  });
}

std::optional<Nanos> exact_interval(const Expr& expr) {
  const std::optional<Duration> duration = interval_of(expr);
  if (!duration || duration->months != 0) return std::nullopt;
  return exact_length(*duration, {});
}

std::pair<Nanos, Nanos> range_of(const Duration& duration, const Zone& zone) {
  // No zone has moved its clocks by more than a day at once.
  const int64_t jump = zone.is_utc() || duration == Duration::exactly(duration.nanos) ? 0 : 1;
  const auto length = [&](int64_t month_days, int64_t more_days) {
    constexpr int64_t kMostDays = kAfterTime / kDay;
    const int64_t days = duration.months * month_days + duration.weeks * 7 + duration.days;
    return shift(duration.nanos, std::clamp(days + more_days, -kMostDays, kMostDays) * kDay);
  };
  const bool is_back = duration.months < 0;
  return {length(is_back ? 31 : 28, -jump), length(is_back ? 28 : 31, jump)};
}

std::optional<Shift> shift_of(const Expr& expr, const Zone& zone) {
  const bool is_sum = expr.function == "+";
  if (!is_sum && expr.function != "-") return std::nullopt;
  const size_t time = is_sum && interval_of(expr.arguments[0]) ? 1 : 0;
  const std::optional<Duration> duration = interval_of(expr.arguments[1 - time]);
  if (!duration) return std::nullopt;
  const auto [least, most] = range_of(*duration, zone);
  Shift sum = shift_of(expr.arguments[time], zone).value_or(Shift{&expr.arguments[time]});
  sum.least = shift(sum.least, is_sum ? least : -most);
  sum.most = shift(sum.most, is_sum ? most : -least);
  return sum;
}

}  // namespace windrow::sql
