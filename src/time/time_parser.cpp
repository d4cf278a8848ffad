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
  if (parse_on_other_day(text, time)) return true;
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
  const std::optional<Decimal> number = Decimal::parse(text);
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

void TimeParser::remember_frame(std::string_view text, const DateText& date) {
  // A frame would take an ISO time before the pattern had been tried.
  if (!pattern_.empty() || text.size() < Frame::kClockEnd) return;
  const std::string_view clock = date.clock.digits;
  if (clock.data() != text.data() + Frame::kClockAt) return;
  const size_t tail_size = text.size() - Frame::kClockAt - clock.size();
  if (tail_size > 8) return;

  frame_.tail_size = tail_size;
  frame_.tail_mask = tail_size == 0 ? 0 : ~uint64_t{0} << (8 * (8 - tail_size));
  frame_.tail = load<uint64_t>(text.data() + text.size() - 8) & frame_.tail_mask;
  frame_.has_iso_date =
      date.form == DateText::Form::kIso && text[4] == '-' && text[7] == '-' && is_digit(text[9]);
  frame_.stated_offset = date.clock.offset;
  move_frame(text, day_number(date.date), date.clock.since_midnight);
}

bool TimeParser::parse_on_other_day(std::string_view text, Instant& time) {
  if (!frame_.has_iso_date || text.size() < Frame::kClockEnd ||
      static_cast<uint8_t>(text[10]) != frame_.neck >> 24) {
    return false;
  }
  const uint64_t head = load<uint64_t>(text.data()) ^ word_of("0000-00-");
  const uint64_t day = load<uint16_t>(text.data() + 8) ^ uint64_t { 0x3030 };
  if ((bytes_above(head, word_of("9999-99-") ^ word_of("0000-00-")) | non_digits(day)) != 0) {
    return false;
  }
  const auto pair = [](uint64_t digits, int at) {
    return static_cast<int>(digit_pairs(digits) >> (8 * at) & 0xFF);
  };
  const CivilDate date{pair(head, 0) * 100 + pair(head, 2), pair(head, 5), pair(day, 0)};
  if (!exists(date)) return false;
  move_frame(text, day_number(date), 0);
  return parse_like_last(text, time);
}

void TimeParser::move_frame(std::string_view text, int64_t day, Nanos clock) {
  frame_.head = load<uint64_t>(text.data());
  frame_.neck = load<uint32_t>(text.data() + 7);
  frame_.clock_span = 0;
  // The days at the ends of time are left to `read`, which checks the range.
  constexpr int64_t kLastSafeDay = kAfterTime / kDay - 3;
  if (std::abs(day) > kLastSafeDay) return;

  const LocalTime midnight = day * kDay;
  const Zone::Readings alike = frame_.stated_offset
                                   ? Zone::Readings{kBeforeTime, kAfterTime, *frame_.stated_offset}
                                   : readings_at(midnight + std::min(clock, kDay - 1));
  frame_.midnight = midnight - alike.offset;
  frame_.first_clock = std::max(alike.first, midnight) - midnight;
  frame_.clock_span = std::min(alike.until, midnight + kDay) - midnight - frame_.first_clock;
}

}  // namespace windrow
