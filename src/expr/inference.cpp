#include "expr/inference.h"

#include "base/text.h"
#include "expr/function.h"
#include "table/number_text.h"

namespace windrow {
namespace {

bool reads_as_time(std::string_view text, TimeSpelling::DateOrder order) {
  const TimeSpelling spelling{.date_order = order};
  const Zone utc;
  Instant time = 0;
  return !parse_number(text) && TimeParser(spelling, utc).parse(text, time);
}

}  // namespace

Value value_of(const Expr::Literal& literal) {
  if (const auto* truth = std::get_if<bool>(&literal)) return Value::of_bool(*truth);
  if (const auto* integer = std::get_if<int64_t>(&literal)) return Value::of_int(*integer);
  if (const auto* real = std::get_if<double>(&literal)) return Value::of_float(*real);
  if (const auto* text = std::get_if<std::string>(&literal)) return Value::of_text(*text);
  return Value::null();
}

std::vector<const Expr*> all_arguments(const Expr& call) {
  std::vector<const Expr*> group;
  group.reserve(call.arguments.size());
  for (const Expr& argument : call.arguments) group.push_back(&argument);
  return group;
}

Branches::Branches(const Expr& call) {
  std::span<const Expr> rest = call.arguments;
  if (call.function == "case of") {
    tests.push_back(rest.data());
    rest = rest.subspan(1);
  }
  for (size_t i = 0; i < rest.size(); ++i) {
    (i % 2 == 0 && i + 1 < rest.size() ? tests : results).push_back(&rest[i]);
  }
}

ExprType infer_type(const Expr& expr) {
  if (expr.form == Expr::Form::kLiteral) return type_of(value_of(expr.literal).kind());
  if (expr.form == Expr::Form::kField) return ExprType::kUnknown;
  const Function* function = find_function(expr.function);
  if (function == nullptr) return ExprType::kUnknown;
  if (const ExprType* result = std::get_if<ExprType>(&function->result)) return *result;
  function->check_argument_count(expr);
  return std::get<Function::TypeRule>(function->result)(expr);
}

bool spells_a_time(const Expr& expr) {
  const auto* text = std::get_if<std::string>(&expr.literal);
  return text != nullptr && text->find('-') == 4 && is_digit(text->front()) &&
         reads_as_time(*text, TimeSpelling::DateOrder::kUnknown);
}

bool resembles_a_time(const Expr& expr) {
  const auto* text = std::get_if<std::string>(&expr.literal);
  return text != nullptr && !spells_a_time(expr) &&
         (reads_as_time(*text, TimeSpelling::DateOrder::kDayFirst) ||
          reads_as_time(*text, TimeSpelling::DateOrder::kMonthFirst));
}

}  // namespace windrow
