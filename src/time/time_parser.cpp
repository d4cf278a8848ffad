#include "time/time_parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "time/date_text.h"
#include "time/epoch_text.h"
#include "time/time_pattern.h"

namespace windrow {
namespace {

using DateOrder = TimeSpelling::DateOrder;

constexpr size_t kLongestNumber = 32;

/// Puts the day and month of a date such as 01/02/2024 in their places. False if that is a toss-up.
bool settle_order(DateText& parts, DateOrder order) {
  if (order == DateOrder::kUnknown) {
    if (parts.date.day != parts.date.month && exists(parts.date) && exists(parts.month_first())) {
      return false;
    }
    if (parts.date.month > 12) order = DateOrder::kMonthFirst;
  }
  if (order == DateOrder::kMonthFirst) parts.date = parts.month_first();
  return true;
}

std::string_view without_outer_spaces(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
  return !text.empty() && is_plain(text.front()) && is_plain(text.back()) ? text : trim(text);
}

}  // namespace

std::optional<TimeSpelling> parse_time_format(std::string_view text) {
  if (text == "auto") return std::nullopt;
  for (const EpochUnit& unit : kEpochUnits) {
    if (text == unit.symbol) return TimeSpelling{.epoch_unit = unit.length};
  }
  if (text.find('%') == std::string_view::npos) {
    throw UsageError(
        "--time-format: {} is not a format; give auto, s, ms, us, ns or a strftime pattern such as "
        "'%d/%m/%Y %H:%M:%S'",
        quote(text));
  }
  to_cctz_pattern(text);
  return TimeSpelling{.pattern = std::string(text)};
}

TimeParser::TimeParser(const TimeSpelling& spelling, const Zone& zone)
    : spelling_(spelling), zone_(zone), pattern_(to_cctz_pattern(spelling.pattern)) {
  if (describes_iso(pattern_)) pattern_.clear();
  if (spelling.epoch_unit) {
    unit_ = *spelling.epoch_unit;
    first_usual_count_ = spelling.unit_is_guessed ? kNearestPlausibleTime / unit_ : 0;
    usual_counts_ = (kAfterTime - 1) / unit_ + 1 - first_usual_count_;
  }
}

bool TimeParser::from_number(double count, Instant& time) const {
  constexpr double kLargestExact = 0x1p53;
  if (std::abs(count) <= kLargestExact && count == std::trunc(count)) {
    return from_number(static_cast<int64_t>(count), time);
  }
  // Below 2^32 floats are less than a microsecond apart, so only one whole number of them fits.
  if (unit_ == kSecond && count < 0x1p32 && count > static_cast<double>(first_usual_count_)) {
    const int64_t micros = std::llround(count * 1e6);
    if (static_cast<double>(micros) / 1e6 == count) {
      time = micros * kMicrosecond;
      return true;
    }
  }
  // The shortest digits that give this float are the ones that were written: .1, not .0999999.
  char digits[kLongestNumber];
  DateText unused;
  return read({digits, std::to_chars(digits, std::end(digits), count).ptr}, unused, time) ==
         Verdict::kTime;
}

bool TimeParser::from_other_count(int64_t count, Instant& time) const {
  char digits[kLongestNumber];
  DateText unused;
  return read({digits, std::to_chars(digits, std::end(digits), count).ptr}, unused, time) ==
         Verdict::kTime;
}

bool TimeParser::parse_afresh(std::string_view text, Instant& time) {
  if (parse_on_other_day(text, time) || parse_short_iso(text, time) ||
      parse_count_with_point(text, time)) {
    return true;
  }
  DateText date;
  if (read(text, date, time) != Verdict::kTime) return false;
  remember_frame(text, date);
  return true;
}

TimeParser::Verdict TimeParser::read(std::string_view text, DateText& date, Instant& time) const {
  text = without_outer_spaces(text);
  if (!pattern_.empty()) {
    if (const std::optional<PatternMatch> match = match_pattern(pattern_, text)) {
      return place(match->reading, match->is_utc ? std::optional<Nanos>(0) : std::nullopt, time);
    }
    // Under this pattern, 2024-01-13 is a date that does not exist rather than an ISO one.
    if (pattern_.starts_with("%E4Y-%d")) return Verdict::kNoTime;
  }
  const std::optional<EpochCount> number = EpochCount::parse(text);
  if (!number) return read_date(text, date, time);

  if (!spelling_.epoch_unit) {
    if (!spelling_.pattern.empty()) return Verdict::kNoTime;
    const bool is_date = spells_a_date(text) && number->plausible_unit() == nullptr;
    return is_date ? read_date(text, date, time) : Verdict::kUnknownUnit;
  }
  const std::optional<Instant> counted = number->as_time(unit_);
  if (spelling_.unit_is_guessed && (!counted || std::abs(*counted) < kNearestPlausibleTime) &&
      (number->plausible_unit() != nullptr || spells_a_date(text))) {
    return Verdict::kOtherUnit;
  }
  if (!counted) return Verdict::kOutOfRange;
  time = *counted;
  return Verdict::kTime;
}

TimeParser::Verdict TimeParser::read_date(std::string_view text, DateText& date,
                                          Instant& time) const {
  if (!scan_date(text, date)) return Verdict::kNoTime;
  const bool is_format_given =
      !spelling_.pattern.empty() || (spelling_.epoch_unit && !spelling_.unit_is_guessed);
  if (is_format_given && date.form != DateText::Form::kIso) return Verdict::kNoTime;
  if (date.form == DateText::Form::kOpenOrder && !settle_order(date, spelling_.date_order)) {
    return Verdict::kUnknownOrder;
  }
  if (!exists(date.date)) return Verdict::kNoSuchDate;
  if (!date.clock.exists) return Verdict::kNoSuchClock;
  if (!date.clock.unknown_zone.empty()) return Verdict::kUnknownZone;
  return place(WideNanos{day_number(date.date)} * kDay + date.clock.since_midnight,
               date.clock.offset, time);
}

TimeParser::Verdict TimeParser::place(WideNanos clock_reading, std::optional<Nanos> offset,
                                      Instant& time) const {
  const WideNanos instant =
      clock_reading - (offset ? *offset : readings_at(clamp_to_time(clock_reading)).offset);
  if (!is_within_time(instant)) return Verdict::kOutOfRange;
  time = static_cast<Instant>(instant);
  return Verdict::kTime;
}

const Zone::Readings& TimeParser::readings_at(LocalTime local) const {
  if (local < readings_.first || local >= readings_.until) readings_ = zone_.readings_at(local);
  return readings_;
}

}  // namespace windrow
