#include "expr/foreseen_kind.h"

#include <algorithm>

#include "expr/function.h"
#include "expr/inference.h"

namespace windrow {
namespace {

bool calls_any_of(const Expr& call, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, call.function) > 0;
}

ForeseenKind either(ForeseenKind a, ForeseenKind b) {
  if (a == b || b == ForeseenKind{}) return a;
  if (a == ForeseenKind{}) return b;
  const auto is_number = [](Kind kind) { return kind == Kind::kInt || kind == Kind::kFloat; };
  if (a.lists != b.lists) return {Kind::kText};
  return {is_number(a.kind) && is_number(b.kind) ? Kind::kFloat : Kind::kText, a.lists};
}

class Foresight {
 public:
  explicit Foresight(const KnownKinds& known) : known_(known) {}

  ForeseenKind of(const Expr& expr) const {
    if (expr.form == Expr::Form::kLiteral) return {value_of(expr.literal).kind()};
    if (const auto kind = known_(expr)) return *kind;
    const Function& function = *find_function(expr.function);
    const ExprType* result = std::get_if<ExprType>(&function.result);
    switch (result != nullptr ? *result : ExprType::kUnknown) {
      case ExprType::kBool: return {Kind::kBool};
      case ExprType::kTime: return {Kind::kTime};
      case ExprType::kText: return {Kind::kText};
      case ExprType::kUnknown: return of_untyped(expr);
      default: return of_number(expr);
    }
  }

 private:
  ForeseenKind of_number(const Expr& call) const {
    if (calls_any_of(call, {"int", "try_int", "length", "strpos", "year", "quarter", "month",
                            "week", "day", "dayofweek", "isodow", "dayofyear", "hour", "minute",
                            "second", "epoch_ms", "epoch_us", "epoch_ns"})) {
      return {Kind::kInt};
    }
    if (calls_any_of(call, {"unary -", "unary +", "abs", "sign", "round", "floor", "ceil",
                            "ceiling", "trunc"})) {
      return of(call.arguments[0]).as_number();
    }
    if (!calls_any_of(call, {"*", "%"})) return {Kind::kFloat};
    return either(of(call.arguments[0]).as_number(), of(call.arguments[1]).as_number());
  }

  ForeseenKind of_sum(const Expr& sum) const {
    const ForeseenKind left = of(sum.arguments[0]);
    const ForeseenKind right = of(sum.arguments[1]);
    const ExprType stated = infer_type(sum);
    const bool has_one_time = (left.kind == Kind::kTime) != (right.kind == Kind::kTime);
    if (stated == ExprType::kTime || (stated == ExprType::kUnknown && has_one_time))
      return {Kind::kTime};
    return either(left.as_number(), right.as_number());
  }

  ForeseenKind of_untyped(const Expr& call) const {
    if (calls_any_of(call, {"+", "-"})) return of_sum(call);
    if (calls_any_of(call, {"required", "nullif", "list_sort", "list_distinct"}))
      return of(call.arguments[0]);
    if (call.function == "split") return ForeseenKind{Kind::kText}.in_a_list();
    if (call.function == "list_item") {
      const ForeseenKind list = of(call.arguments[0]);
      return {list.kind, list.lists > 0 ? list.lists - 1 : 0};
    }
    if (call.function.starts_with("json_")) return {Kind::kText};
    // What is left gives one of its arguments.
    const bool has_tests = calls_any_of(call, {"case", "case of", "if"});
    ForeseenKind kind;
    for (const Expr* choice : has_tests ? Branches(call).results : all_arguments(call)) {
      kind = either(kind, of(*choice));
    }
    return kind;
  }

  const KnownKinds& known_;
};

}  // namespace

ForeseenKind foresee_kind(const Expr& expr, const KnownKinds& known) {
  return Foresight(known).of(expr);
}

}  // namespace windrow
