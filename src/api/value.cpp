#include <ostream>

#include "api/boundary.h"
#include "table/value_text.h"

namespace windrow::detail {

namespace {

/// The public values have no decimals. A whole one keeps all its digits, as text if it must.
v1::Value decimal_to_public(const Value& decimal, Arena& arena) {
  if (decimal.scale() > 0) return decimal.as_number();
  if (!decimal.is_view()) return decimal.as_int();
  return arena.copy(to_text(decimal));
}

}  // namespace

v1::Value to_public(const Value& value, Arena& arena) {
  switch (value.kind()) {
    case Kind::kNull: return {};
    case Kind::kBool: return value.as_bool();
    case Kind::kInt: return value.as_int();
    case Kind::kFloat: return value.as_float();
    case Kind::kDecimal: return decimal_to_public(value, arena);
    case Kind::kTime: return v1::Time(std::chrono::nanoseconds(value.as_time()));
    case Kind::kText: return value.as_text();
    case Kind::kJson: return v1::Value::json(value.as_text());
    case Kind::kList: break;
  }
  const std::span<v1::Value> items = arena.allocate<v1::Value>(value.as_list().size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = to_public(value.as_list()[i], arena);
  return v1::Value::list(items);
}

Value to_inner(const v1::Value& value, Arena& arena) {
  using enum v1::Value::Kind;
  switch (value.kind()) {
    case kNull: return Value::null();
    case kBool: return Value::of_bool(value.as_bool());
    case kInt: return Value::of_int(value.as_int());
    case kFloat: return Value::of_float(value.as_float());
    case kTime: return Value::of_time(value.as_time().time_since_epoch().count());
    case kText: return Value::of_text(value.as_text());
    case kJson: return Value::of_json(value.as_text());
    case kList: break;
  }
  const std::span<Value> items = arena.allocate<Value>(value.as_list().size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = to_inner(value.as_list()[i], arena);
  return Value::of_list(items);
}

}  // namespace windrow::detail

namespace windrow::v1 {

void Value::refuse(Kind wanted) const {
  static constexpr std::string_view kNames[] = {"null",   "true or false", "an integer", "a number",
                                                "a time", "text",          "JSON",       "a list"};
  const std::string_view own =
      kind_ == Kind::kFloat ? "a float" : kNames[static_cast<size_t>(kind_)];
  throw UsageError(fmt::format("the value is {}, and not {}; look at kind() first", own,
                               kNames[static_cast<size_t>(wanted)]));
}

std::string to_string(const Value& value) {
  Arena arena;
  return to_text(detail::to_inner(value, arena));
}

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << to_string(value); }

}  // namespace windrow::v1
