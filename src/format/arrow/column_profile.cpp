#include "format/arrow/column_profile.h"

#include <arrow/type.h>
#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "format/arrow/utf8.h"

namespace windrow {
namespace {

/// Arrow knows IANA names and offsets. The system's own zone has neither.
std::string arrow_name(const Zone& zone) {
  const Zone::Period period = zone.period_at(0);
  if (!zone.is_utc() && period.during == Interval{kBeforeTime, kAfterTime}) {
    const int64_t minutes = std::abs(period.offset) / kMinute;
    return fmt::format("{}{:02}:{:02}", period.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return equal_ignoring_case(zone.name(), "local") ? "UTC" : zone.name();
}

}  // namespace

void ColumnProfile::observe(const Value& value) {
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
      ColumnProfile& profile = items();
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
  if (other.items_) items().merge(*other.items_);
}

ColumnProfile& ColumnProfile::items() {
  if (!items_) items_ = std::make_unique<ColumnProfile>();
  return *items_;
}

std::shared_ptr<arrow::DataType> ColumnProfile::type(const TimeStyle& times) const {
  switch (kinds_ & ~bit(Kind::kNull)) {
    case 0: return arrow::null();
    case bit(Kind::kBool): return arrow::boolean();
    case bit(Kind::kInt): return arrow::int64();
    case bit(Kind::kFloat): return arrow::float64();
    case bit(Kind::kInt) | bit(Kind::kFloat):
      return has_wide_integers_ ? arrow::utf8() : arrow::float64();
    case bit(Kind::kTime): return time_type(times);
    case bit(Kind::kList): return arrow::list(items_->type(times));
    default: return has_binary_text_ ? arrow::binary() : arrow::utf8();
  }
}

std::shared_ptr<arrow::DataType> ColumnProfile::time_type(const TimeStyle& times) const {
  if (!times.epoch_unit) {
    // More programs read microseconds than nanoseconds.
    const auto unit = time_unit_ >= kMicrosecond ? arrow::TimeUnit::MICRO : arrow::TimeUnit::NANO;
    return arrow::timestamp(unit, arrow_name(times.zone));
  }
  if (time_unit_ >= *times.epoch_unit) return arrow::int64();
  // Its unscaled values are the instants themselves.
  constexpr int kDigitsOfAnInstant = 19;
  return arrow::decimal128(kDigitsOfAnInstant, std::lround(std::log10(*times.epoch_unit)));
}

}  // namespace windrow
