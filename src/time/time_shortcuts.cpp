// The fast paths of TimeParser that are too long to inline.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "time/date_text.h"
#include "time/time_parser.h"

namespace windrow {
namespace {

constexpr size_t kIsoClockAt = 11;
constexpr size_t kIsoSize = 19;

}  // namespace

void TimeParser::remember_frame(std::string_view text, const DateText& date) {
  // A row that matched an old frame would bypass the tracking of the year.
  if (date.lacks_year) frame_ = {};
  // A frame would take an ISO time before the pattern had been tried.
  const bool bypasses_pattern = !layout_.empty() && date.form != DateText::Form::kPattern;
  const std::string_view clock = date.clock.digits;
  if (bypasses_pattern || !date.clock.zone.empty() || clock.size() < Frame::kClockSize ||
      clock[2] != ':' || clock[5] != ':') {
    return;
  }
  const size_t clock_at = clock.data() - text.data();
  const size_t tail_size = text.size() - clock_at - clock.size();
  const char after = tail_size == 0 ? ' ' : text[clock_at + clock.size()];
  if (clock_at == 0 || clock_at > 16 || tail_size > 8 || is_digit(text[clock_at - 1]) ||
      is_digit(after)) {
    return;
  }

  frame_.clock_end = clock_at + Frame::kClockSize;
  frame_.neck_at = std::max<size_t>(clock_at, 8) - 8;
  frame_.tail_size = tail_size;
  frame_.tail_mask = tail_size == 0 ? 0 : ~uint64_t{0} << (8 * (8 - tail_size));
  frame_.tail = load<uint64_t>(text.data() + text.size() - 8) & frame_.tail_mask;
  frame_.has_iso_date = date.form == DateText::Form::kIso && clock_at == kIsoClockAt &&
                        !date.clock.has_half_day && text[4] == '-' && text[7] == '-' &&
                        is_digit(text[9]);
  frame_.stated_offset = date.clock.offset;
  move_frame(text, day_number(date.date), date.clock.since_midnight);
  if (!date.clock.has_half_day) return;
  if (clock[6] == '6') frame_.clock_span = 0;  // A leap second may cross noon or midnight.
  if (frame_.clock_span == 0) return;

  // A 12-hour clock runs evenly during its hour 12, and again from 1 to 11.
  const bool is_twelve = clock.starts_with("12");
  const Nanos ahead =
      date.clock.since_midnight / (12 * kHour) * 12 * kHour - (is_twelve ? 12 * kHour : 0);
  const Nanos end = std::min(frame_.first_clock + static_cast<Nanos>(frame_.clock_span) - ahead,
                             (is_twelve ? 13 : 12) * kHour);
  frame_.midnight += ahead;
  frame_.first_clock = std::max(frame_.first_clock - ahead, (is_twelve ? 12 : 1) * kHour);
  frame_.clock_span = std::max<Nanos>(end - frame_.first_clock, 0);
}

bool TimeParser::parse_on_other_day(std::string_view text, Instant& time) {
  if (!frame_.has_iso_date || text.size() < kIsoSize ||
      static_cast<uint8_t>(text[10]) != frame_.neck >> 56) {
    return false;
  }
  const char* bytes = text.data();
  const uint64_t head = load<uint64_t>(bytes) ^ word_of("0000-00-");
  const uint64_t day = load<uint16_t>(bytes + 8) ^ uint64_t { 0x3030 };
  if ((bytes_above(head, word_of("9999-99-") ^ word_of("0000-00-")) | non_digits(day)) != 0) {
    return false;
  }
  const auto pair = [](uint64_t digits, int at) {
    return static_cast<int>(digit_pairs(digits) >> (8 * at) & 0xFF);
  };
  const CivilDate date{pair(head, 0) * 100 + pair(head, 2), pair(head, 5), pair(day, 0)};
  if (!exists(date)) return false;
  move_frame(text, day_number(date), 0);
  return frame_.parse(text, time);
}

void TimeParser::move_frame(std::string_view text, int64_t day, Nanos clock) {
  const char* bytes = text.data();
  frame_.head = load<uint64_t>(bytes);
  frame_.neck = load<uint64_t>(bytes + frame_.neck_at);
  frame_.clock_span = 0;
  // Days near the limits of an Instant are left to `read`, which checks the range.
  constexpr int64_t kLastSafeDay = kAfterTime / kDay - 3;
  if (std::abs(day) > kLastSafeDay) return;

  const LocalTime midnight = day * kDay;
  const Zone::Readings alike = frame_.stated_offset
                                   ? Zone::Readings{kBeforeTime, kAfterTime, *frame_.stated_offset}
                                   : readings_at(midnight + std::min(clock, kDay - 1));
  frame_.midnight = midnight - alike.offset;
  frame_.first_clock = std::max(alike.first, midnight) - midnight;
  // Local times that occur twice are left to `read`, which records the repeat.
  const LocalTime end = std::min(alike.until - alike.repeat, midnight + kDay);
  frame_.clock_span = std::max<Nanos>(end - midnight - frame_.first_clock, 0);
}

bool TimeParser::parse_short_iso(std::string_view text, Instant& time) {
  // A date alone, or a time without seconds, fits a frame once it is padded with zeros.
  char whole[] = "0000-00-00 00:00:00";
  if (text.size() == 10) {
    std::memcpy(whole, text.data(), 10);
  } else if (text.size() == 16 && text[10] != '-' && text[13] == ':') {
    std::memcpy(whole, text.data(), 16);
  } else {
    return false;
  }
  const bool is_time =
      whole[4] == '-' && whole[7] == '-' && layout_.empty() && parse({whole, kIsoSize}, time);
  if (text.size() == 10) repeat_ = 0;
  return is_time;
}

bool TimeParser::parse_count_with_point(std::string_view text, Instant& time) const {
  if (unit_ == 0) return false;
  const size_t point = text.find('.');
  if (point == std::string_view::npos) return false;
  const std::string_view places = text.substr(point + 1);
  uint64_t fraction = 0;
  Instant whole = 0;
  if (places.size() > 9 || !read_digits(places, fraction) ||
      !parse_digits(text.substr(0, point), whole) || whole >= kAfterTime - unit_) {
    return false;
  }
  static constexpr Nanos kBillionths[] = {0,      100'000'000, 10'000'000, 1'000'000, 100'000,
                                          10'000, 1000,        100,        10,        1};
  time = whole + static_cast<Nanos>(fraction) * kBillionths[places.size()] * unit_ / kSecond;
  return true;
}

}  // namespace windrow
