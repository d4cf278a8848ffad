#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compute/expr/conversion.h"
#include "compute/expr/row_function.h"

namespace windrow {
namespace {

using Cast = std::optional<Value> (*)(const Value&, Evaluation&);

std::optional<Value> to_number(const Value& value, Evaluation& evaluation) {
  if (value.kind() == Kind::kBool) return Value::of_int(value.as_bool() ? 1 : 0);
  return convert(value, RequiredType::kNumber, evaluation);
}

template <Rounding kRounding = Rounding::kHalfAwayFromZero>
std::optional<Value> to_int(const Value& value, Evaluation& evaluation) {
  const auto number = to_number(value, evaluation);
  if (number && number->kind() == Kind::kDecimal) {
    const auto whole = to_integer(*round_decimal(number->as_decimal(), 0, kRounding));
    return whole ? std::optional(Value::of_int(*whole)) : std::nullopt;
  }
  if (!number || number->kind() != Kind::kFloat) return number;
  return exact_integer(kRounding == Rounding::kTowardZero ? std::trunc(number->as_float())
                                                          : std::round(number->as_float()));
}

std::optional<Value> to_float(const Value& value, Evaluation& evaluation) {
  const auto number = to_number(value, evaluation);
  if (!number || number->is_null()) return number;
  return Value::of_float(number->as_number());
}

std::optional<Value> to_bool(const Value& value, Evaluation& evaluation) {
  if (value.is_number()) return Value::of_bool(value.as_number() != 0);
  return convert(value, RequiredType::kBool, evaluation);
}

std::optional<Value> to_time(const Value& value, Evaluation& evaluation) {
  return convert(value, RequiredType::kTime, evaluation);
}

/// Casts each value that is not of the kind `Result` already.
template <Cast Apply, Kind Result>
class Casting final : public Node {
 public:
  explicit Casting(const Call& call)
      : type_(requirement_met_by(Result)),
        input_(call.compiler.compile_preferring(call[0], required_of_field(type_))),
        place_(call.expr.place) {}

  Values evaluate(Evaluation& evaluation, Rows rows) const override {
    Values values = input_->evaluate(evaluation, rows);
    const auto fits = [&](uint32_t row) {
      return values[row].kind() == Result || values[row].is_null();
    };
    if (std::ranges::all_of(rows, fits)) return values;
    Column result = evaluation.new_column();
    for (const uint32_t row : rows) {
      if (Result == Kind::kFloat && values[row].kind() == Kind::kInt) {
        result[row] = Value::of_float(static_cast<double>(values[row].as_int()));
        continue;
      }
      const std::optional<Value> cast = fits(row) ? values[row] : Apply(values[row], evaluation);
      result[row] = cast ? *cast : evaluation.fault(row, place_, cause(values[row], evaluation));
    }
    return Values::computed(std::move(result));
  }

 private:
  Phrase cause(const Value& value, Evaluation& evaluation) const {
    if (type_ != RequiredType::kNumber || !to_number(value, evaluation))
      return why_not(value, type_, evaluation);
    return fmt::format("{} does not fit a 64-bit integer; use round(x)", evaluation.show(value));
  }

  RequiredType type_;
  NodePtr input_;
  Place place_;
};

template <Cast Apply, Kind Result>
NodePtr build_cast(const Call& call) {
  return std::make_unique<Casting<Apply, Result>>(call);
}

/// With no size, a decimal has DuckDB's.
Type decimal_type_of(const Expr& call) {
  const auto size = [&](size_t i, int64_t least, int64_t most) {
    const auto* number = std::get_if<int64_t>(&call.arguments[i].literal);
    if (number == nullptr || *number < least || *number > most)
      call.arguments[i].place.refuse(
          fmt::format("write a whole number from {} to {}", least, most));
    return static_cast<int>(*number);
  };
  if (call.arguments.size() == 1) return Type::decimal(18, 3);
  const int precision = size(1, 1, kMaxDecimalPrecision);
  return Type::decimal(precision, call.arguments.size() > 2 ? size(2, 0, precision) : 0);
}

Type type_of_decimal(const Expr& call, const Typing& typing) {
  typing.of(call.arguments[0]);
  return decimal_type_of(call);
}

/// Halves go away from zero. A float counts as the number that it prints as.
std::optional<Decimal> rounded_to_type(const Value& number, const Type& type) {
  std::optional<Decimal> exact =
      number.is_exact() ? number.as_decimal() : to_decimal(number.as_float());
  // A tiny float prints with more digits after the point than a decimal can have.
  if (!exact && std::abs(number.as_float()) < 1)
    exact = {static_cast<__int128>(std::round(number.as_float() * 1e38)), kMaxDecimalPrecision};
  if (exact) exact = round_decimal(*exact, type.scale, Rounding::kHalfAwayFromZero);
  if (exact) exact = rescale(*exact, type.scale);
  if (!exact || !fits_precision(*exact, type.precision)) return std::nullopt;
  exact->is_fixed = true;
  return exact;
}

template <bool Tries>
NodePtr build_decimal(const Call& call) {
  const auto cast = [type = decimal_type_of(call.expr)](RowArguments& arguments) {
    Evaluation& evaluation = arguments.evaluation();
    const std::optional<Value> number = to_number(arguments[0], evaluation);
    if (number && number->is_null()) return *number;
    if (const auto exact = number ? rounded_to_type(*number, type) : std::nullopt)
      return evaluation.keep(*exact);
    if (Tries) return Value::null();
    if (!number) return arguments.fault(why_not(arguments[0], RequiredType::kNumber, evaluation));
    return arguments.fault(fmt::format("{} does not fit {}; give it more digits, or use try_cast",
                                       arguments.show(0), to_string(type)));
  };
  const RequiredType required = Tries ? RequiredType::kAny : RequiredType::kNumber;
  return row_function(call, call.compiler.compile_preferring(call[0], required), cast);
}

/// The argument is read as kAny, so that no cell makes a bad row.
template <Cast Apply>
Value try_cast(RowArguments& arguments) {
  const std::optional<Value> cast = Apply(arguments[0], arguments.evaluation());
  // A repeated local time is a time, so it does not become null.
  if (!cast && arguments.evaluation().has_refused_repeat()) return arguments.fault({});
  return cast.value_or(Value::null());
}

NodePtr build_text(const Call& call) {
  return call.compiler.compile_as(call[0], RequiredType::kVerbatim);
}

using enum RequiredType;

constexpr Function kCastFunctions[] = {
    {"int", "x", TypeId::kInteger, build_cast<to_int<>, Kind::kInt>},
    {"whole part", "x", TypeId::kInteger, build_cast<to_int<Rounding::kTowardZero>, Kind::kInt>},
    {"float", "x", TypeId::kFloat, build_cast<to_float, Kind::kFloat>},
    {"decimal",
     "x[, precision[, scale]]",
     {TypeId::kNumber, type_of_decimal},
     build_decimal<false>},
    {"bool", "x", TypeId::kBoolean, build_cast<to_bool, Kind::kBool>},
    {"time", "x", TypeId::kTimestamp, build_cast<to_time, Kind::kTime>},
    {"text", "x", TypeId::kText, build_text},
    {"try_int", "x", TypeId::kInteger, try_cast<to_int<>>},
    {"try_float", "x", TypeId::kFloat, try_cast<to_float>},
    {"try_decimal",
     "x[, precision[, scale]]",
     {TypeId::kNumber, type_of_decimal},
     build_decimal<true>},
    {"try_bool", "x", TypeId::kBoolean, try_cast<to_bool>},
    {"try_time", "x", TypeId::kTimestamp, try_cast<to_time>},
    {"try_text", "x", TypeId::kText, build_text},
};

}  // namespace

std::span<const Function> cast_functions() { return kCastFunctions; }

}  // namespace windrow
