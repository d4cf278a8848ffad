#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/phrase.h"
#include "time/digit_words.h"
#include "time/instant.h"
#include "time/zone.h"

namespace windrow {

struct CivilDate;
struct DateText;
struct TimeScale;

/// How one column spells its times. An ISO time is accepted whatever this says.
struct TimeSpelling {
  enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

  std::optional<Nanos> epoch_unit;  ///< What a bare number counts.
  DateOrder date_order = DateOrder::kUnknown;
  std::string pattern;           ///< A strftime pattern or a TimeScale's symbol, if one was given.
  bool unit_is_guessed = false;  ///< If true, a number plainly in another unit is refused.

  bool operator==(const TimeSpelling&) const = default;
};

/// Parses a time format, and returns nothing for `auto`. Throws a UsageError.
std::optional<TimeSpelling> parse_time_format(std::string_view text);

/// Parses one column's times. It is cheap to make. It caches the last date, so it is not
/// thread-safe.
class TimeParser {
 public:
  /// Caches the text around the clock of the last time parsed. If the next time has the same text
  /// around its clock, only the clock needs parsing.
  struct Frame {
    static constexpr size_t kClockSize = 8;  ///< `12:00:00`

    size_t clock_end = SIZE_MAX;  ///< Where a fraction would start.
    uint64_t head = 0;            ///< The first eight bytes.
    size_t neck_at = 0;
    uint64_t neck = 0;  ///< The eight bytes before the clock, or else `head` again.
    uint64_t tail = 0;  ///< The text after the fraction, as part of the last eight bytes.
    uint64_t tail_mask = 0;
    size_t tail_size = 0;
    bool has_iso_date = false;
    std::optional<Nanos> stated_offset;

    // A clock in [first_clock, first_clock + clock_span) is an offset from `midnight`. The range
    // covers the whole day, unless the UTC offset changes or the clock has 12 hours.
    Instant midnight = 0;
    Nanos first_clock = 0;
    uint64_t clock_span = 0;

    /// False means only that the text needs a slower path.
    bool parse(std::string_view text, Instant& time) const;
  };

  /// Times that name no zone are read in `zone`. Both arguments must outlive the parser.
  TimeParser(const TimeSpelling& spelling, const Zone& zone);

  /// Sets the year of times that are written without one.
  void assume_year(std::optional<int> year) { year_ = year; }
  /// Lets the assumed year roll over: each time without a year is read as following the one before
  /// it, and the first as following `previous`, unless that is kBeforeTime.
  void follow(Instant previous);

  /// If the last local time parsed occurred twice, `parse` gave the earlier instant, and this
  /// returns how much later the other is. Otherwise, and on a second call, it returns 0.
  Nanos take_repeat() { return repeat_ == 0 ? 0 : std::exchange(repeat_, 0); }
  /// Like `take_repeat`, for an instant that was made from a local time in the parser's zone.
  Nanos repeat_of(Instant time) const;
  /// The zone in which `text` is a local time, or null if that is UTC or a fixed offset.
  const Zone* local_zone_of(std::string_view text) const;

  /// The frame of the last time parsed. A loop is quicker with a copy of its own.
  const Frame& frame() const { return frame_; }

  // Each returns false if the value is no time, or lies outside the range of an Instant.
  bool parse(std::string_view text, Instant& time) {
    return frame_.parse(text, time) || parse_digits(text, time) || parse_afresh(text, time);
  }
  bool from_number(int64_t count, Instant& time) const {
    return from_usual_count(count, time) || from_other_count(count, time);
  }
  bool from_number(double count, Instant& time) const;

  /// The cause and cure for a value that was refused; it follows the quoted value in a message,
  /// as in "is not a time; ...".
  Phrase why_not(std::string_view text) const;

 private:
  enum class Verdict {
    kTime,
    kNoTime,
    kNoSuchDate,
    kNoSuchClock,
    kUnknownZone,
    kUnknownYear,
    kUnknownOrder,
    kUnknownUnit,
    kOtherUnit,
    kOutOfRange,
  };

  // The fast paths. False means only that the value needs a slower path.
  static bool read_fraction(const char* point, size_t size, uint64_t& nanos);
  bool parse_digits(std::string_view text, Instant& time) const;
  bool from_usual_count(int64_t count, Instant& time) const;
  bool parse_on_other_day(std::string_view text, Instant& time);
  bool parse_short_iso(std::string_view text, Instant& time);
  bool parse_count_with_point(std::string_view text, Instant& time) const;

  bool parse_afresh(std::string_view text, Instant& time);
  bool from_other_count(int64_t count, Instant& time) const;

  /// Reads every spelling. If `text` is a date, `date` gets its parts.
  Verdict read(std::string_view text, DateText& date, Instant& time) const;
  Verdict read_date(std::string_view text, DateText& date, Instant& time) const;
  Verdict settle(DateText& date, Instant& time) const;
  int year_for(const CivilDate& date) const;
  Verdict place(WideNanos clock_reading, std::optional<Nanos> offset, Instant& time) const;
  Verdict place_in(std::string_view zone, WideNanos clock_reading, Instant& time) const;
  const Zone::Readings& readings_at(LocalTime local) const;

  void remember_frame(std::string_view text, const DateText& date);
  void move_frame(std::string_view text, int64_t day, Nanos clock);

  const TimeSpelling& spelling_;
  const Zone& zone_;
  const TimeScale* scale_;
  std::string layout_;  ///< The user's pattern. Empty if it only describes ISO 8601.

  std::optional<int> year_;
  bool year_runs_on_ = false;
  mutable std::optional<int64_t> last_day_;  ///< The day of the last time that had no year.
  mutable Nanos repeat_ = 0;
  mutable std::pair<std::string, const Zone*> last_named_zone_;

  // Epoch counts in [first_usual_count_, first_usual_count_ + usual_counts_) need no other check.
  Nanos unit_ = 0;
  uint64_t first_usual_count_ = 0;
  uint64_t usual_counts_ = 0;

  Frame frame_;
  mutable Zone::Readings readings_{0, 0, 0};  ///< Caches the last look-up in the zone.
};

[[gnu::always_inline]] inline bool TimeParser::Frame::parse(std::string_view text,
                                                            Instant& time) const {
  if (text.size() < clock_end) return false;
  const char* bytes = text.data();
  const char* point = bytes + clock_end;
  const uint64_t clock = load<uint64_t>(point - 8) ^ word_of("00:00:00");
  const uint64_t wrong = (load<uint64_t>(bytes) ^ head) | (load<uint64_t>(bytes + neck_at) ^ neck) |
                         ((load<uint64_t>(bytes + text.size() - 8) & tail_mask) ^ tail) |
                         bytes_above(clock, word_of("29:59:59") ^ word_of("00:00:00"));
  const size_t fraction_size = text.size() - clock_end - tail_size;
  uint64_t nanos = 0;
  if (wrong != 0 || (fraction_size != 0 && !read_fraction(point, fraction_size, nanos)))
    return false;

  const uint64_t pairs = digit_pairs(clock);
  nanos += ((pairs & 0xFF) * 3600 + (pairs >> 24 & 0xFF) * 60 + (pairs >> 48 & 0xFF)) * kSecond;
  if (nanos - first_clock >= clock_span) return false;
  time = midnight + static_cast<Nanos>(nanos);
  return true;
}

/// `size` includes the decimal point. The clock before it makes it safe to load whole words.
[[gnu::always_inline]] inline bool TimeParser::read_fraction(const char* point, size_t size,
                                                             uint64_t& nanos) {
  if (size == 4) {
    const uint64_t word = load<uint32_t>(point) ^ static_cast<uint32_t>(word_of(".0000000"));
    nanos = ((digit_pairs(word) >> 8 & 0xFF) * 10 + (word >> 24)) * kMillisecond;
    if (bytes_above(word, 0x09090900) == 0) return true;
  }
  const size_t places = size - 1;
  if (places - 1 >= 9 || (*point != '.' && *point != ',' && (*point != ':' || places < 3)))
    return false;
  const uint64_t digits =
      places == 9 ? load_digits(point + 1) : load_digits(point + size - 8) >> (8 * (8 - places));
  const uint64_t ninth = places == 9 ? load<uint8_t>(point + 9) ^ uint64_t { '0' } : 0;
  nanos = digits_value(digits) * 10 + ninth;
  return (non_digits(digits) | non_digits(ninth)) == 0;
}

inline bool TimeParser::parse_digits(std::string_view text, Instant& time) const {
  uint64_t count = 0;
  return usual_counts_ != 0 && read_digits(text, count) &&
         from_usual_count(static_cast<int64_t>(count), time);
}

inline bool TimeParser::from_usual_count(int64_t count, Instant& time) const {
  if (static_cast<uint64_t>(count) - first_usual_count_ >= usual_counts_) return false;
  time = count * unit_;
  return true;
}

}  // namespace windrow
