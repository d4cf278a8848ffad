#include "time/date_mask.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "time/calendar.h"

namespace windrow {
namespace {

constexpr std::string_view kMaskLetters = "yMdHhkKmsSaEXZ";
constexpr std::string_view kMaskHalves[] = {"AM", "PM"};
constexpr size_t kShortName = 3;
constexpr char kFractionLetter = 'f';
constexpr size_t kFractionDigits = 9;

/// What the last of `digits` digits after the point is worth.
Nanos unit_of_digit(size_t digits) {
  Nanos unit = kSecond;
  while (digits-- > 0) unit /= 10;
  return unit;
}

void append_padded(std::string& out, int64_t number, size_t width) {
  char digits[20];
  const auto size =
      static_cast<size_t>(std::to_chars(digits, std::end(digits), number).ptr - digits);
  out.append(width - std::min(width, size), '0').append(digits, size);
}

void append_mask_offset(std::string& out, DateMask::Part part, Nanos offset) {
  if (part.letter == 'X' && offset == 0) {
    out += 'Z';
    return;
  }
  const int64_t minutes = std::abs(offset / kMinute);
  out += fmt::format("{}{:02}", offset / kMinute < 0 ? '-' : '+', minutes / 60);
  if (part.letter == 'X' && part.count == 1) return;
  out += fmt::format("{}{:02}", part.letter == 'X' && part.count == 3 ? ":" : "", minutes % 60);
}

int64_t mask_number(DateMask::Part part, const CivilDate& date, Nanos clock) {
  const int64_t hour = clock / kHour;
  switch (part.letter) {
    case 'y': return part.count == 2 ? date.year % 100 : date.year;
    case 'M': return date.month;
    case 'd': return date.day;
    case 'H': return hour;
    case 'k': return (hour + 23) % 24 + 1;
    case 'K': return hour % 12;
    case 'h': return (hour + 11) % 12 + 1;
    case 'm': return clock / kMinute % 60;
    case 's': return clock / kSecond % 60;
    case kFractionLetter: return clock % kSecond / unit_of_digit(part.count);
    default: return clock / kMillisecond % 1000;
  }
}

/// Takes a text apart, one part of the mask at a time.
class MaskReading {
 public:
  explicit MaskReading(std::string_view text) : rest_(text) {}

  /// A number that abuts the next number takes only as many digits as its part has letters.
  bool take(DateMask::Part part, bool is_abutting) {
    if (part.count == 0) return skip({&part.letter, 1});
    const size_t spaces = std::min(rest_.find_first_not_of(" \t"), rest_.size());
    rest_.remove_prefix(spaces);
    if (part.letter == kFractionLetter) return take_fraction();
    if (part.is_number()) {
      return take_number(part, is_abutting ? part.count - std::min(spaces, part.count) : SIZE_MAX);
    }
    switch (part.letter) {
      case 'M': return (month_ = name(kMonthNames) + 1) > 0;
      case 'E': return (weekday_ = name(kWeekdayNames) + 1) > 0;
      case 'a': return (half_ = name(kMaskHalves)) >= 0;
      default: return take_offset(part);
    }
  }

  std::optional<Instant> instant(const Zone& zone, Instant now) const {
    if (hour_ >= 0 && half_ >= 0 && hour_ / 12 != half_) return std::nullopt;
    const int hour = hour_ >= 0 ? hour_ : hour_of_half_ + 12 * std::max(half_, 0);
    const Nanos clock =
        hour * kHour + minute_ * kMinute + second_ * kSecond + milli_ * kMillisecond + fraction_;
    CivilDate date{year_, month_, day_};
    if (is_short_year_) {
      const CivilDate today = date_of(now);
      const std::array first = {today.year - 80, today.month, today.day};
      date.year += first[0] / 100 * 100;
      if (std::array{date.year, date.month, date.day} < first) date.year += 100;
    }
    if (!exists(date)) return std::nullopt;
    if (weekday_ > 0 && weekday_ != weekday_of_day(day_number(date))) return std::nullopt;
    const std::optional<LocalTime> local = local_time(date, clock);
    if (!local) return std::nullopt;
    for (const Nanos side : {kDay, -kDay}) {
      const Nanos offset = offset_.value_or(zone.period_at(shift(*local, side)).offset);
      const Instant time = shift(*local, -offset);
      if (is_within_time(time) && (offset_ || zone.period_at(time).offset == offset)) return time;
    }
    return std::nullopt;
  }

 private:
  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Reads a number. Returns -1 if it has fewer than `least` digits.
  int digits(size_t least, size_t most) {
    constexpr int kTooLarge = 10'000;
    int value = 0;
    size_t count = 0;
    for (; count < std::min(most, rest_.size()) && is_digit(rest_[count]); ++count) {
      value = std::min(value * 10 + (rest_[count] - '0'), kTooLarge);
    }
    rest_.remove_prefix(count);
    return count < least ? -1 : value;
  }

  /// Reads one of `names`, in full or abbreviated, and returns its index, or -1.
  int name(std::span<const std::string_view> names) {
    for (const size_t size : {std::string_view::npos, kShortName}) {
      for (size_t index = 0; index < names.size(); ++index) {
        const std::string_view wanted = names[index].substr(0, size);
        if (!equal_ignoring_case(rest_.substr(0, wanted.size()), wanted)) continue;
        rest_.remove_prefix(wanted.size());
        return static_cast<int>(index);
      }
    }
    return -1;
  }

  bool take_number(DateMask::Part part, size_t most_digits) {
    const size_t before = rest_.size();
    const int value = digits(1, most_digits);
    const auto set = [&](int& field, int least, int most, int cycle = INT32_MAX) {
      field = value % cycle;
      return least <= value && value <= most;
    };
    switch (part.letter) {
      case 'y':
        is_short_year_ = part.count <= 2 && before - rest_.size() == 2;
        return set(year_, 0, 9999);
      case 'M': return set(month_, 1, 12);
      case 'd': return set(day_, 1, 31);
      case 'H': return set(hour_, 0, 23);
      case 'k': return set(hour_, 1, 24, 24);
      case 'K': return set(hour_of_half_, 0, 11);
      case 'h': return set(hour_of_half_, 1, 12, 12);
      case 'm': return set(minute_, 0, 59);
      case 's': return set(second_, 0, 59);
      default: return set(milli_, 0, 999);
    }
  }

  bool take_fraction() {
    size_t count = 0;
    while (count < kFractionDigits && !rest_.empty() && is_digit(rest_[0]))
      fraction_ += digits(1, 1) * unit_of_digit(++count);
    return count > 0;
  }

  bool take_offset(DateMask::Part part) {
    const bool is_iso = part.letter == 'X';
    offset_ = 0;
    if (is_iso ? skip("Z") : skip("UTC")) return true;
    const bool is_gmt = !is_iso && skip("GMT");
    const bool is_west = skip("-");
    if (!is_west && !skip("+")) return is_gmt;
    const int hours = digits(is_gmt ? 1 : 2, 2);
    if ((is_gmt || (is_iso && part.count == 3)) && !skip(":")) return false;
    const int minutes = is_iso && part.count == 1 ? 0 : digits(2, 2);
    offset_ = (is_west ? -1 : 1) * (hours * kHour + minutes * kMinute);
    return hours >= 0 && minutes >= 0 && minutes < 60 && std::abs(*offset_) <= 14 * kHour;
  }

  std::string_view rest_;
  int year_ = 1970;
  bool is_short_year_ = false;
  int month_ = 1;
  int day_ = 1;
  int weekday_ = 0;
  int hour_ = -1;
  int half_ = -1;
  int hour_of_half_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int milli_ = 0;
  Nanos fraction_ = 0;
  std::optional<Nanos> offset_;
};

}  // namespace

bool DateMask::Part::is_number() const {
  return count > 0 && (letter == 'M' ? count < kShortName
                                     : std::string_view("aEXZ").find(letter) == std::string::npos);
}

DateMask::DateMask(std::string_view mask, LetterS letter_s) {
  bool is_quoted = false;
  for (size_t at = 0; at < mask.size(); ++at) {
    const char c = mask[at];
    if (mask.substr(at).starts_with("''")) {
      parts_.push_back({mask[at++], 0});
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isalpha(static_cast<unsigned char>(c)) == 0) {
      parts_.push_back({c, 0});
    } else {
      const size_t count = std::min(mask.find_first_not_of(c, at), mask.size()) - at;
      const bool is_fraction = c == 'S' && letter_s == LetterS::kFraction;
      if (kMaskLetters.find(c) == std::string_view::npos || (c == 'X' && count > 3) ||
          (is_fraction && count > kFractionDigits)) {
        throw UsageError(
            "the date mask {} has {}, which windrow lacks; use the letters {}, and put other text "
            "in single quotes",
            quote(mask), quote(mask.substr(at, count)), kMaskLetters);
      }
      parts_.push_back({is_fraction ? kFractionLetter : c, count});
      at += count - 1;
    }
  }
  if (is_quoted) throw UsageError("the date mask {} has an open quote; close it", quote(mask));
}

bool DateMask::splits_seconds() const {
  return std::ranges::any_of(parts_, [](const Part& part) {
    return part.count > 0 && (part.letter == 'S' || part.letter == kFractionLetter);
  });
}

bool DateMask::has_local_clock() const {
  const auto has_any = [&](std::string_view letters) {
    return std::ranges::any_of(parts_, [&](const Part& part) {
      return part.count > 0 && letters.find(part.letter) != std::string_view::npos;
    });
  };
  return has_any("HhkK") && !has_any("XZ");
}

void DateMask::append(std::string& out, Instant time, const Zone& zone) const {
  const LocalTime local = zone.to_local(time);
  const CivilDate date = date_of(local);
  for (const Part& part : parts_) {
    const size_t name_size = part.count > kShortName ? std::string_view::npos : kShortName;
    if (part.count == 0) {
      out += part.letter;
    } else if (part.is_number()) {
      append_padded(out, mask_number(part, date, time_of_day(local)), part.count);
    } else if (part.letter == 'M') {
      out += kMonthNames[date.month - 1].substr(0, name_size);
    } else if (part.letter == 'E') {
      out += kWeekdayNames[weekday_of_day(day_of(local)) - 1].substr(0, name_size);
    } else if (part.letter == 'a') {
      out += kMaskHalves[time_of_day(local) / (12 * kHour)];
    } else {
      append_mask_offset(out, part, zone.period_at(time).offset);
    }
  }
}

std::optional<Instant> DateMask::parse(std::string_view text, const Zone& zone, Instant now) const {
  MaskReading reading(text);
  for (size_t index = 0; index < parts_.size(); ++index) {
    const bool is_abutting = index + 1 < parts_.size() && parts_[index + 1].is_number();
    if (!reading.take(parts_[index], is_abutting)) return std::nullopt;
  }
  return reading.instant(zone, now);
}

}  // namespace windrow
