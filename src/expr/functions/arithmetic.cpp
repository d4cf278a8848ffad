#include <fmt/core.h>

#include <cmath>

#include "expr/conversion.h"
#include "expr/inference.h"
#include "expr/row_function.h"
#include "expr/seconds.h"

namespace windrow {
namespace {

/// Returns false if the result is an integer that does not fit.
template <char Sign>
inline bool calculate(const Value& a, const Value& b, Value& result) {
  if (Sign != '/' && a.kind() == Kind::kInt && b.kind() == Kind::kInt) {
    const int64_t x = a.as_int();
    const int64_t y = b.as_int();
    int64_t exact = 0;
    if (Sign == '+' && __builtin_add_overflow(x, y, &exact)) return false;
    if (Sign == '-' && __builtin_sub_overflow(x, y, &exact)) return false;
    if (Sign == '*' && __builtin_mul_overflow(x, y, &exact)) return false;
    // The processor traps on the least integer % -1.
    if (Sign == '%' && y != 0 && y != -1) exact = x % y;
    result = Sign == '%' && y == 0 ? Value::null() : Value::of_int(exact);
    return true;
  }
  const double x = a.as_number();
  const double y = b.as_number();
  if (Sign == '+') result = Value::of_float(x + y);
  if (Sign == '-') result = Value::of_float(x - y);
  if (Sign == '*') result = Value::of_float(x * y);
  if (Sign == '/') result = y == 0 ? Value::null() : Value::of_float(x / y);
  if (Sign == '%') result = y == 0 ? Value::null() : Value::of_float(std::fmod(x, y));
  return true;
}

/// Two numbers take the quick loop of `Arithmetic`; this is the rest.
class UnusualArithmetic : public Node {
 public:
  UnusualArithmetic(const Call& call, NodePtr left, NodePtr right)
      : left_(std::move(left)),
        right_(std::move(right)),
        place_(call.expr.place),
        sign_(call.function.name[0]) {}

 protected:
  using Calculate = bool (*)(const Value&, const Value&, Value&);

  Value unusual(Value a, Value b, Calculate on_numbers, uint32_t row,
                Evaluation& evaluation) const {
    if (a.is_null() || b.is_null()) return Value::null();
    for (Value* operand : {&a, &b}) {
      auto usable = convert(*operand, ExprType::kNumber, evaluation);
      if (!usable && (sign_ == '+' || sign_ == '-')) {
        usable = convert(*operand, ExprType::kTime, evaluation);
      }
      if (!usable)
        return evaluation.fault(row, place_, why_not(*operand, ExprType::kNumber, evaluation));
      if (usable->is_null()) return *usable;
      *operand = *usable;
    }
    const auto fault = [&](std::string_view cause) {
      return evaluation.fault(
          row, place_,
          fmt::format("{} {} {} {}", evaluation.show(a), sign_, evaluation.show(b), cause));
    };

    if (a.is_number() && b.is_number()) {
      Value result;
      if (on_numbers(a, b, result)) return result;
      return fault("does not fit a 64-bit integer; use float(x) on one side");
    }
    if (sign_ == '-' && a.kind() == b.kind())
      return count_between(b.as_time(), a.as_time(), kSecond);
    if (sign_ == '+' ? a.kind() == b.kind() : a.is_number()) {
      return fault("has no meaning; add seconds to a time, or subtract a time from a time");
    }
    const auto time = a.is_number() ? add_count(b.as_time(), a, kSecond)
                                    : add_count(a.as_time(), b, sign_ == '+' ? kSecond : -kSecond);
    return time ? Value::of_time(*time) : fault(kOutsideTime);
  }

  const Node& left() const { return *left_; }
  const Node& right() const { return *right_; }

 private:
  NodePtr left_;
  NodePtr right_;
  Place place_;
  char sign_;
};

template <char Sign>
class Arithmetic final : public UnusualArithmetic {
 public:
  using UnusualArithmetic::UnusualArithmetic;

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    const Values a = left().evaluate(evaluation, rows);
    const Values b = right().evaluate(evaluation, rows);
    Column result = evaluation.new_column();
    for (const uint32_t row : rows) {
      if (a[row].is_number() && b[row].is_number() &&
          calculate<Sign>(a[row], b[row], result[row])) {
        continue;
      }
      result[row] = unusual(a[row], b[row], calculate<Sign>, row, evaluation);
    }
    return Values::computed(std::move(result));
  }
};

template <char Sign>
NodePtr build_on_numbers(const Call& call) {
  NodePtr left = call.compiler.compile(call[0], Need::kNumber);
  NodePtr right = call.compiler.compile(call[1], Need::kNumber);
  return std::make_unique<Arithmetic<Sign>>(call, std::move(left), std::move(right));
}

/// The types of the two sides of + or -, as far as each side and the other one show them.
std::pair<ExprType, ExprType> sides_of(const Expr& sum) {
  const auto side = [&](size_t i) {
    return spells_a_time(sum.arguments[i]) ? ExprType::kTime : infer_type(sum.arguments[i]);
  };
  ExprType left = side(0);
  ExprType right = side(1);
  const bool is_plus = sum.function == "+";
  if (left == ExprType::kUnknown &&
      (sum.arguments[1].function == "interval" || (!is_plus && right == ExprType::kTime))) {
    left = ExprType::kTime;
  }
  if (is_plus && left == ExprType::kTime) right = ExprType::kNumber;
  if (is_plus && right == ExprType::kTime) left = ExprType::kNumber;
  return {left, right};
}

ExprType type_of_sum(const Expr& sum) {
  const auto [left, right] = sides_of(sum);
  if (left == ExprType::kUnknown || right == ExprType::kUnknown) return ExprType::kUnknown;
  return (left == ExprType::kTime) != (right == ExprType::kTime) ? ExprType::kTime
                                                                 : ExprType::kNumber;
}

template <char Sign>
NodePtr build_sum(const Call& call) {
  const auto [left_type, right_type] = sides_of(call.expr);
  const bool right_is_time =
      right_type == ExprType::kTime ||
      (Sign == '+' && left_type == ExprType::kNumber && call.need == Need::kTime);
  const bool left_is_time = left_type == ExprType::kTime || (right_is_time && Sign == '-') ||
                            (call.need == Need::kTime && !right_is_time);
  Need right_need = right_is_time ? Need::kTime : Need::kNumber;
  if (left_is_time && right_type == ExprType::kUnknown && Sign == '-' && call.need != Need::kTime) {
    // A time less a field is seconds or a time; unless the result's use says, the values must.
    right_need = call.need == Need::kNumber ? Need::kTime : Need::kOrdered;
  }
  NodePtr left = call.compiler.compile(call[0], left_is_time ? Need::kTime : Need::kNumber);
  NodePtr right = call.compiler.compile(call[1], right_need);
  return std::make_unique<Arithmetic<Sign>>(call, std::move(left), std::move(right));
}

Value negate(RowArguments& arguments) {
  if (arguments[0].kind() == Kind::kFloat) return Value::of_float(-arguments.number(0));
  if (arguments.whole(0) != INT64_MIN) return Value::of_int(-arguments.whole(0));
  return arguments.fault(fmt::format(
      "the opposite of {} does not fit a 64-bit integer; use float(x)", arguments.show(0)));
}

using enum ExprType;

constexpr Function kArithmeticFunctions[] = {
    {"+", "x, y", type_of_sum, build_sum<'+'>},
    {"-", "x, y", type_of_sum, build_sum<'-'>},
    {"*", "x, y", kNumber, build_on_numbers<'*'>},
    {"/", "x, y", kNumber, build_on_numbers<'/'>},
    {"%", "x, y", kNumber, build_on_numbers<'%'>},
    {"unary -", "x", kNumber, negate, {kNumber}},
    {"unary +", "x", kNumber, [](RowArguments& arguments) { return arguments[0]; }, {kNumber}},
};

}  // namespace

std::span<const Function> arithmetic_functions() { return kArithmeticFunctions; }

}  // namespace windrow
