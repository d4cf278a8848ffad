#include "time/epoch_text.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "time/calendar.h"
#include "time/digit_words.h"
#include "time/text_cursor.h"

namespace windrow {

const EpochUnit& epoch_unit_of(Nanos length) {
  return *std::ranges::find(kEpochUnits, length, &EpochUnit::length);
}

std::optional<EpochCount> EpochCount::parse(std::string_view text) {
  TextCursor cursor(text);
  EpochCount number;
  number.negative = cursor.take_one_of("+-") == '-';
  number.whole = cursor.take_digits();
  if (cursor.take('.')) number.fraction = cursor.take_digits();
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (cursor.take_one_of("eE") != 0) {
    const bool downward = cursor.take_one_of("+-") == '-';
    if (!cursor.take_number(1, 3, number.exponent)) return std::nullopt;
    if (downward) number.exponent = -number.exponent;
  }
  if (!cursor.at_end()) return std::nullopt;
  return number;
}

std::optional<Instant> EpochCount::as_time(Nanos unit) const {
  // How many more digits stand before the point, in nanoseconds.
  int64_t wanted = static_cast<int64_t>(whole.size()) + exponent;
  for (; unit > 1; unit /= 1000) wanted += 3;

  constexpr uint64_t kMostBeforeADigit = kAfterTime / 10;
  uint64_t nanos = 0;
  bool has_rest = false;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (wanted-- <= 0) {
        has_rest |= digit != '0';
        continue;
      }
      if (nanos > kMostBeforeADigit) return std::nullopt;
      nanos = nanos * 10 + (digit - '0');
    }
  }
  for (; wanted > 0; --wanted) {
    if (nanos > kMostBeforeADigit) return std::nullopt;
    nanos *= 10;
  }
  const WideNanos time = negative ? -WideNanos{nanos} - (has_rest ? 1 : 0) : WideNanos{nanos};
  if (!is_within_time(time)) return std::nullopt;
  return static_cast<Instant>(time);
}

const EpochUnit* EpochCount::plausible_unit() const {
  for (const EpochUnit& unit : kEpochUnits) {
    if (const std::optional<Instant> time = as_time(unit.length)) {
      return std::abs(*time) >= kNearestPlausibleTime ? &unit : nullptr;
    }
  }
  return nullptr;
}

bool spells_a_date(std::string_view text) {
  uint64_t value = 0;
  if (text.size() < 8 || text.size() > 14 || text.size() % 2 != 0 || !read_digits(text, value)) {
    return false;
  }
  for (size_t size = text.size(); size > 8; size -= 2, value /= 100) {
    if (value % 100 >= (size == 10 ? 24 : 60)) return false;
  }
  const auto date = static_cast<int>(value);
  return date >= 1900'00'00 && date < 2100'00'00 &&
         exists({date / 100'00, date / 100 % 100, date % 100});
}

}  // namespace windrow
