#include "front/sql/expressions.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace windrow::sql {

Expr call_at(const Place& place, std::string_view function, std::vector<Expr> arguments) {
  return {Expr::Form::kCall, {}, {}, std::string(function), std::move(arguments), place};
}

Expr field_at(const Place& place, FieldPath path) {
  return {Expr::Form::kField, {}, std::move(path), {}, {}, place};
}

bool same_expr(const Expr& one, const Expr& other) {
  return one.form == other.form && one.literal == other.literal && one.function == other.function &&
         same_name(to_string(one.field), to_string(other.field)) &&
         std::ranges::equal(one.arguments, other.arguments, same_expr);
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

std::optional<Duration> duration_of(const Expr& expr) {
  if (expr.function != "interval" || expr.arguments.size() != 1) return std::nullopt;
  const auto* text = std::get_if<std::string>(&expr.arguments[0].literal);
  if (text == nullptr) return std::nullopt;
  try {
    return parse_duration(*text, {});
  } catch (const UsageError& error) {
    expr.place.refuse(error.message());
  }
}

std::optional<Nanos> exact_interval(const Expr& expr) {
  const std::optional<Duration> duration = duration_of(expr);
  if (!duration || duration->months != 0) return std::nullopt;
  return exact_length(*duration, {});
}

}  // namespace windrow::sql
