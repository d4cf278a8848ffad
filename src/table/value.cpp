#include "table/value.h"

#include <algorithm>
#include <cmath>

namespace windrow {
namespace {

std::weak_ordering compare_floats(double a, double b) {
  if (a < b) return std::weak_ordering::less;
  if (a > b) return std::weak_ordering::greater;
  return std::isnan(a) <=> std::isnan(b);
}

/// Exact, where converting the integer alone would round it.
std::weak_ordering compare_mixed(int64_t integer, double real) {
  const auto rounded = compare_floats(static_cast<double>(integer), real);
  if (rounded != 0) return rounded;
  return real >= 0x1p63 ? std::weak_ordering::less : integer <=> static_cast<int64_t>(real);
}

}  // namespace

Value Value::copy_view(Arena& arena) const {
  if (kind() != Kind::kList) return {kind(), arena.copy(as_text()).data(), size()};
  const std::span<Value> items = arena.allocate<Value>(size());
  std::ranges::transform(as_list(), items.begin(),
                         [&](const Value& item) { return item.copied_to(arena); });
  return of_list(items);
}

std::weak_ordering compare(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) {
    if (!a.is_number() || !b.is_number()) return a.kind() <=> b.kind();
    return a.kind() == Kind::kInt ? compare_mixed(a.as_int(), b.as_float())
                                  : 0 <=> compare_mixed(b.as_int(), a.as_float());
  }
  switch (a.kind()) {
    case Kind::kFloat: return compare_floats(a.as_float(), b.as_float());
    case Kind::kText:
    case Kind::kJson: return a.as_text() <=> b.as_text();
    case Kind::kList:
      return std::lexicographical_compare_three_way(
          a.as_list().begin(), a.as_list().end(), b.as_list().begin(), b.as_list().end(), compare);
    default: return a.as_int() <=> b.as_int();
  }
}

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::kNull: return "null";
    case Kind::kBool: return "true or false";
    case Kind::kInt:
    case Kind::kFloat: return "a number";
    case Kind::kTime: return "a time";
    case Kind::kText: return "text";
    case Kind::kJson: return "a JSON object or array";
    case Kind::kList: return "a list";
  }
  return {};
}

}  // namespace windrow
