#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compute/expr/row_function.h"
#include "table/number_text.h"

namespace windrow {
namespace {

Value too_large(RowArguments& arguments) {
  return arguments.fault(fmt::format(
      "the result for {} does not fit a 64-bit integer; use float(x)", arguments.show(0)));
}

/// Faults where finite arguments have no finite result, as in `sqrt(-1)` and `ln(0)`.
Value finite(double result, RowArguments& arguments) {
  if (std::isfinite(result)) return Value::of_float(result);
  std::string shown;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!std::isfinite(arguments.number(i))) return Value::of_float(result);
    shown += (i > 0 ? " and " : "") + arguments.show(i);
  }
  return arguments.fault(
      fmt::format("there is no finite result for {}; guard the call with if(...)", shown));
}

template <double (*Apply)(double)>
Value real(RowArguments& arguments) {
  return finite(Apply(arguments.number(0)), arguments);
}

Value power(RowArguments& arguments) {
  return finite(std::pow(arguments.number(0), arguments.number(1)), arguments);
}

Value round_exactly(RowArguments& arguments, int64_t digits, Rounding rounding) {
  const Decimal number = arguments[0].as_decimal();
  const std::optional<Decimal> rounded = round_decimal(number, digits, rounding);
  if (!rounded) {
    return arguments.fault(fmt::format(
        "the result for {} does not fit a decimal of 38 digits; use float(x)", arguments.show(0)));
  }
  if (number.is_fixed || number.scale == 0) return arguments.evaluation().keep(*rounded);
  return arguments.evaluation().keep(as_fraction(*rounded));
}

template <double (*Apply)(double), Rounding kRounding>
Value to_whole(RowArguments& arguments) {
  if (arguments[0].kind() == Kind::kInt) return arguments[0];
  if (arguments[0].kind() == Kind::kDecimal) return round_exactly(arguments, 0, kRounding);
  // Adding zero turns -0.0 into 0.0.
  return Value::of_float(Apply(arguments.number(0)) + 0.0);
}

Value round_integer(RowArguments& arguments, int64_t digits) {
  __int128 step = 1;
  for (; digits < 0 && step <= UINT64_MAX; ++digits) step *= 10;
  const __int128 value = arguments.whole(0);
  const __int128 rounded = (value + (value < 0 ? -step : step) / 2) / step * step;
  if (rounded < INT64_MIN || rounded > INT64_MAX) return too_large(arguments);
  return Value::of_int(static_cast<int64_t>(rounded));
}

Value round_to_digits(RowArguments& arguments) {
  const int64_t digits = arguments.size() > 1 ? arguments.whole(1) : 0;
  if (arguments[0].kind() == Kind::kInt) return round_integer(arguments, digits);
  if (arguments[0].kind() == Kind::kDecimal) {
    return round_exactly(arguments, digits, Rounding::kHalfAwayFromZero);
  }
  const double value = arguments.number(0);
  const double scale = std::pow(10.0, std::min(std::abs(static_cast<double>(digits)), 308.0));
  const double scaled = digits < 0 ? value / scale : value * scale;
  // Floats this large have no fraction, and scaling back could only disturb them.
  if (!(std::abs(scaled) < 0x1p52)) return arguments[0];
  const double rounded = std::round(scaled) + 0.0;
  return finite(digits < 0 ? rounded * scale : rounded / scale, arguments);
}

Value absolute(RowArguments& arguments) {
  if (arguments[0].kind() == Kind::kFloat) return Value::of_float(std::abs(arguments.number(0)));
  if (arguments[0].kind() == Kind::kDecimal) {
    const Decimal number = arguments[0].as_decimal();
    return number.unscaled < 0 ? arguments.evaluation().keep(-number) : arguments[0];
  }
  if (arguments.whole(0) == INT64_MIN) return too_large(arguments);
  return Value::of_int(std::abs(arguments.whole(0)));
}

Value sign(RowArguments& arguments) {
  const double value = arguments.number(0);
  return std::isnan(value) ? arguments[0] : Value::of_int(int{value > 0} - int{value < 0});
}

/// The result type of rounding and `sign`. A rounded decimal fits its original scale.
Type type_of_rounded(const Expr& call, const Typing& typing) {
  const Type type = type_of_number(call, typing);
  return type.is(TypeId::kDecimal) && call.function == "sign" ? Type::number() : type;
}

using enum RequiredType;

constexpr Function kMathFunctions[] = {
    {"abs", "x", {TypeId::kNumber, type_of_number}, absolute, {kNumber}},
    {"sign", "x", {TypeId::kNumber, type_of_rounded}, sign, {kNumber}},
    {"round",
     "x[, digits]",
     {TypeId::kNumber, type_of_rounded},
     round_to_digits,
     {kNumber, kWhole}},
    {"floor",
     "x",
     {TypeId::kNumber, type_of_rounded},
     to_whole<std::floor, Rounding::kFloor>,
     {kNumber}},
    {"ceil",
     "x",
     {TypeId::kNumber, type_of_rounded},
     to_whole<std::ceil, Rounding::kCeiling>,
     {kNumber}},
    {"trunc",
     "x",
     {TypeId::kNumber, type_of_rounded},
     to_whole<std::trunc, Rounding::kTowardZero>,
     {kNumber}},
    {"sqrt", "x", TypeId::kFloat, real<std::sqrt>, {kNumber}},
    {"pow", "x, y", TypeId::kFloat, power, {kNumber, kNumber}},
    {"exp", "x", TypeId::kFloat, real<std::exp>, {kNumber}},
    {"ln", "x", TypeId::kFloat, real<std::log>, {kNumber}},
    {"log10", "x", TypeId::kFloat, real<std::log10>, {kNumber}},
    {"log2", "x", TypeId::kFloat, real<std::log2>, {kNumber}},
    {"sin", "x", TypeId::kFloat, real<std::sin>, {kNumber}},
    {"cos", "x", TypeId::kFloat, real<std::cos>, {kNumber}},
    {"tan", "x", TypeId::kFloat, real<std::tan>, {kNumber}},
    {"asin", "x", TypeId::kFloat, real<std::asin>, {kNumber}},
    {"acos", "x", TypeId::kFloat, real<std::acos>, {kNumber}},
    {"atan", "x", TypeId::kFloat, real<std::atan>, {kNumber}},
};

}  // namespace

std::span<const Function> math_functions() { return kMathFunctions; }

}  // namespace windrow
