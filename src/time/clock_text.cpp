#include "time/clock_text.h"

namespace windrow {
namespace {

struct Abbreviation {
  std::string_view name;
  int hours;
};

// Only those with one common meaning: not IST, BST or AST.
constexpr Abbreviation kAbbreviations[] = {
    {"Z", 0},     {"UTC", 0},   {"GMT", 0},   {"UT", 0},    {"EST", -5},  {"EDT", -4},
    {"CDT", -5},  {"MST", -7},  {"MDT", -6},  {"PST", -8},  {"PDT", -7},  {"AKST", -9},
    {"AKDT", -8}, {"HST", -10}, {"WET", 0},   {"WEST", 1},  {"CET", 1},   {"CEST", 2},
    {"EET", 2},   {"EEST", 3},  {"SAST", 2},  {"HKT", 8},   {"JST", 9},   {"KST", 9},
    {"AWST", 8},  {"AEST", 10}, {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13},
};

std::optional<Nanos> offset_of(std::string_view name, bool in_rfc_2822) {
  for (const Abbreviation& known : kAbbreviations) {
    if (equal_ignoring_case(name, known.name)) return known.hours * kHour;
  }
  if (in_rfc_2822 && equal_ignoring_case(name, "CST")) return -6 * kHour;
  return std::nullopt;
}

std::optional<Nanos> take_offset(TextCursor& cursor) {
  TextCursor ahead = cursor;
  const char sign = ahead.take_one_of("+-");
  if (sign == 0) return std::nullopt;
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  const size_t digits = ahead.digits_ahead();
  if ((digits > 2 && digits != 4) || !ahead.take_number(1, 2, hours)) return std::nullopt;
  if ((digits == 4 || ahead.take(':')) && !ahead.take_number(2, 2, minutes)) return std::nullopt;
  if (ahead.take(':') && !ahead.take_number(2, 2, seconds)) return std::nullopt;
  if (hours > 23 || minutes > 59 || seconds > 59) return std::nullopt;
  cursor = ahead;
  const Nanos offset = hours * kHour + minutes * kMinute + seconds * kSecond;
  return sign == '-' ? -offset : offset;
}

/// After an offset, a zone's name adds nothing: ` CEST`, ` (Central Time)`, `[Europe/Paris]`.
void skip_zone_name(TextCursor& cursor) {
  TextCursor ahead = cursor;
  ahead.take_spaces();
  if (const char opening = ahead.take_one_of("([")) {
    if (ahead.take_rest().ends_with(opening == '(' ? ')' : ']')) cursor = ahead;
  } else if (ahead.take_letters().size() >= 3) {
    cursor = ahead;
  }
}

/// Digits beyond the ninth are dropped.
Nanos take_fraction(TextCursor& cursor) {
  if (!is_digit(cursor.peek(1)) || cursor.take_one_of(".,") == 0) return 0;
  const std::string_view digits = cursor.take_digits();
  Nanos nanos = 0;
  for (size_t i = 0; i < 9; ++i) nanos = nanos * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  return nanos;
}

/// The hour at which the half of the day starts, if AM or PM follows.
std::optional<int> take_half_day(TextCursor& cursor) {
  TextCursor ahead = cursor;
  ahead.take_spaces();
  const char letter = ahead.take_one_of("AaPp");
  if (letter == 0 || !(ahead.take_text("m") || ahead.take_text(".m.")) ||
      TextCursor::is_letter(ahead.peek())) {
    return std::nullopt;
  }
  cursor = ahead;
  return letter == 'P' || letter == 'p' ? 12 : 0;
}

}  // namespace

bool take_clock(TextCursor& cursor, bool may_be_bare, ClockText& clock) {
  const char* start = cursor.position();
  const size_t digits = cursor.digits_ahead();
  const bool is_packed = may_be_bare && (digits == 4 || digits == 6);
  int hour = 0;
  int minute = 0;
  int second = 0;
  Nanos fraction = 0;
  if ((digits > 2 && !is_packed) || !cursor.take_number(1, 2, hour)) return false;
  const bool has_minute = is_packed || cursor.take(':');
  if (has_minute) {
    if (!cursor.take_number(2, 2, minute)) return false;
    if (is_packed ? digits == 6 : cursor.take(':')) {
      if (!cursor.take_number(2, 2, second)) return false;
      fraction = take_fraction(cursor);
    }
  }
  if (is_digit(cursor.peek())) return false;

  const char* end = cursor.position();
  if (const std::optional<int> half = take_half_day(cursor)) {
    clock.exists = hour >= 1 && hour <= 12;
    hour = hour % 12 + *half;
  } else if (has_minute || (may_be_bare && digits == 2)) {
    clock.digits = {start, end};
  } else {
    return false;
  }
  clock.since_midnight = hour * kHour + minute * kMinute + second * kSecond + fraction;
  // 24:00 ends a day, and a leap second runs into the next minute.
  clock.exists &= minute < 60 && (second < 60 || (second == 60 && minute == 59)) &&
                  (hour < 24 || clock.since_midnight == kDay);
  return true;
}

void take_zone(TextCursor& cursor, bool in_rfc_2822, ClockText& clock) {
  TextCursor ahead = cursor;
  ahead.take_spaces();
  const std::string_view name = ahead.take_letters();
  if (!name.empty()) {
    clock.offset = offset_of(name, in_rfc_2822);
    if (!clock.offset) clock.unknown_zone = name;
    cursor = ahead;
    if (clock.offset != 0) return;
  }
  if (const std::optional<Nanos> offset = take_offset(ahead)) {
    clock.offset = offset;
    cursor = ahead;
  }
  if (clock.offset && !cursor.at_end()) skip_zone_name(cursor);
}

std::optional<Nanos> parse_utc_offset(std::string_view text) {
  TextCursor cursor(text);
  const std::optional<Nanos> offset = take_offset(cursor);
  return cursor.at_end() ? offset : std::nullopt;
}

}  // namespace windrow
