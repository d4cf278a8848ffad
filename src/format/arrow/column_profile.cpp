#include "format/arrow/column_profile.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "base/utf8.h"

namespace windrow {

std::string arrow_name(const Zone& zone) {
  const Zone::Period period = zone.period_at(0);
  if (!zone.is_utc() && period.during == Interval{kBeforeTime, kAfterTime}) {
    const int64_t minutes = std::abs(period.offset) / kMinute;
    return fmt::format("{}{:02}:{:02}", period.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return equal_ignoring_case(zone.name(), "local") ? "UTC" : zone.name();
}

void ColumnProfile::observe(const Value& value) {
  if (value.kind() == Kind::kDecimal) {
    const bool is_whole = value.scale() == 0;
    kinds_ |= bit(!is_whole ? Kind::kFloat : value.is_view() ? Kind::kText : Kind::kInt);
    return;
  }
  kinds_ |= bit(value.kind());
  switch (value.kind()) {
    case Kind::kInt:
      has_wide_integers_ |=
          static_cast<__int128_t>(value.as_number()) != static_cast<__int128_t>(value.as_int());
      break;
    case Kind::kTime:
      if (value.as_time() % kSecond == 0) break;
      while (value.as_time() % time_unit_ != 0) time_unit_ /= 1000;
      break;
    case Kind::kText:
    case Kind::kJson: has_binary_text_ |= !is_valid_utf8(value.as_text()); break;
    case Kind::kList: {
      ColumnProfile& profile = ensure_items();
      for (const Value& item : value.as_list()) profile.observe(item);
      has_binary_text_ |= profile.has_binary_text_;
      break;
    }
    default: break;
  }
}

void ColumnProfile::merge(const ColumnProfile& other) {
  kinds_ |= other.kinds_;
  has_wide_integers_ |= other.has_wide_integers_;
  has_binary_text_ |= other.has_binary_text_;
  time_unit_ = std::min(time_unit_, other.time_unit_);
  if (!other.items_.empty()) ensure_items().merge(other.items());
}

ColumnProfile& ColumnProfile::ensure_items() {
  items_.resize(1);
  return items_.front();
}

ColumnProfile::Shape ColumnProfile::shape() const {
  switch (kinds_ & ~bit(Kind::kNull)) {
    case 0: return Shape::kNull;
    case bit(Kind::kBool): return Shape::kBool;
    case bit(Kind::kInt): return Shape::kInt;
    case bit(Kind::kFloat): return Shape::kFloat;
    case bit(Kind::kInt) | bit(Kind::kFloat):
      return has_wide_integers_ ? Shape::kText : Shape::kFloat;
    case bit(Kind::kTime): return Shape::kTime;
    case bit(Kind::kList): return Shape::kList;
    default: return has_binary_text_ ? Shape::kBinary : Shape::kText;
  }
}

}  // namespace windrow
