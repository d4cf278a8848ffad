#include "table/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "time/digit_words.h"

namespace windrow {
namespace {

constexpr std::array<DigitGroup, 1000> make_digit_groups(bool is_leading) {
  std::array<DigitGroup, 1000> groups{};
  for (int number = 0; number < 1000; ++number) {
    DigitGroup& group = groups[number];
    for (int unit = 100; unit > 0; unit /= 10) {
      if (is_leading && number < unit && unit > 1) continue;
      group.digits[group.size++] = static_cast<char>('0' + number / unit % 10);
    }
    while (!is_leading && group.size > 1 && group.digits[group.size - 1] == '0') --group.size;
  }
  return groups;
}

std::string_view take_digit_run(std::string_view& text) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(run.size());
  return run;
}

/// Takes a `+` or `-` off `text`, and says whether it was `-`.
bool take_minus(std::string_view& text) {
  const bool is_minus = text.starts_with('-');
  if (is_minus || text.starts_with('+')) text.remove_prefix(1);
  return is_minus;
}

template <class Integer>
Integer value_of_digits(std::string_view first, std::string_view second) {
  Integer value = 0;
  for (const char digit : first) value = 10 * value + static_cast<Integer>(digit - '0');
  for (const char digit : second) value = 10 * value + static_cast<Integer>(digit - '0');
  return value;
}

/// The one-pass fast path for up to 18 digits and an optional point. If it returns false, the text
/// may still be a number.
bool parse_plain_number(const char* at, const char* end, bool is_negative, Value& number) {
  if (end - at > 19) return false;
  const char* first = at;
  uint64_t size = 0;
  const auto take_digits = [&] {
    for (; end - at >= 8 && non_digits(load_digits(at)) == 0; at += 8) {
      size = size * 100'000'000 + digits_value(load_digits(at));
    }
    for (; at != end && is_digit(*at); ++at) size = 10 * size + (*at - '0');
  };
  const auto signed_size = [&] { return static_cast<int64_t>(is_negative ? -size : size); };
  take_digits();
  if (at == end) {
    number = Value::of_int(signed_size());
    return end - first < 19;
  }
  if (*at != '.' || at + 1 == end) return false;
  ++at;
  const auto scale = static_cast<int>(end - at);
  take_digits();
  const int padding = std::max(kUsualScale - scale, 0);
  if (at != end || end - first + padding > 19) return false;
  size *= padding == 0 ? 1 : padding == 1 ? 10 : 100;
  number = Value::of_short_decimal(signed_size(), scale + padding);
  return true;
}

}  // namespace

bool parse_medium_number(std::string_view text, Value& number) {
  const size_t size = text.size();
  if (size - 9 >= 8) return false;
  const uint64_t head = load_digits(text.data()) << (8 * (16 - size));
  const uint64_t tail = load_digits(text.data() + size - 8);
  const auto joined = [](uint64_t low, uint64_t high) { return __uint128_t{high} << 64 | low; };
  constexpr uint64_t kPoints = repeat_byte('.' ^ '0');
  const uint64_t head_point = zero_bytes(head ^ kPoints);
  const uint64_t tail_point = zero_bytes(tail ^ kPoints);
  const __uint128_t point = joined(head_point, tail_point);
  __uint128_t digits = joined(head, tail);
  if (point != 0) {
    const __uint128_t through_point = point ^ (point - 1);
    digits = (digits << 8 & through_point) | (digits & ~through_point);
  }
  const auto first = static_cast<uint64_t>(digits);
  const auto last = static_cast<uint64_t>(digits >> 64);
  if ((non_digits(first) | non_digits(last)) != 0) return false;
  const auto whole = static_cast<int64_t>(digits_value(first) * 100'000'000 + digits_value(last));
  const int decimals = head_point != 0 ? 15 - std::countr_zero(head_point) / 8
                                       : 7 - std::countr_zero(tail_point | uint64_t{1} << 63) / 8;
  static_assert(kUsualScale == 3);
  static constexpr int64_t kFactors[] = {1000, 100, 10, 1};
  number = point != 0 ? Value::of_short_decimal(whole * kFactors[std::min(decimals, kUsualScale)],
                                                std::max(decimals, kUsualScale))
                      : Value::of_int(whole);
  return true;
}

Decimal as_fraction(const Decimal& number) {
  if (number.scale >= kUsualScale) return number;
  const std::optional<Decimal> usual = rescale(number, kUsualScale);
  if (usual && !Value::viewing(*usual).is_view()) return *usual;
  return rescale(number, std::max(number.scale, 1)).value_or(number);
}

std::optional<Decimal> parse_decimal(std::string_view text) {
  const bool is_negative = take_minus(text);
  std::string_view whole = take_digit_run(text);
  if (text.starts_with('.')) text.remove_prefix(1);
  std::string_view fraction = take_digit_run(text);
  if (whole.empty() && fraction.empty()) return std::nullopt;

  int64_t exponent = 0;
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool is_below_zero = take_minus(text);
    const std::string_view digits = take_digit_run(text);
    if (digits.empty() || digits.size() > 9) return std::nullopt;
    exponent = value_of_digits<int64_t>(digits, {}) * (is_below_zero ? -1 : 1);
  }
  if (!text.empty()) return std::nullopt;

  constexpr size_t kShortDigits = 18;
  // Zeros at either end are dropped only where they might keep the number from fitting.
  const bool drops_zeros = whole.size() + fraction.size() > kShortDigits || exponent != 0;
  while (drops_zeros && fraction.ends_with('0')) fraction.remove_suffix(1);
  int64_t scale = std::ssize(fraction) - exponent;
  if (drops_zeros) {
    while (whole.starts_with('0')) whole.remove_prefix(1);
    while (whole.empty() && fraction.starts_with('0')) fraction.remove_prefix(1);
    for (; scale > 0 && fraction.empty() && whole.ends_with('0'); --scale) whole.remove_suffix(1);
    if (whole.empty() && fraction.empty()) return Decimal{};
  }
  const size_t count = whole.size() + fraction.size();
  if (scale > kMaxDecimalPrecision ||
      static_cast<int64_t>(count) - std::min<int64_t>(scale, 0) > kMaxDecimalPrecision) {
    return std::nullopt;
  }
  __int128 size = count <= kShortDigits ? value_of_digits<int64_t>(whole, fraction)
                                        : value_of_digits<__int128>(whole, fraction);
  if (scale < 0) size *= power_of_ten(static_cast<int>(-scale));
  return Decimal{is_negative ? -size : size, static_cast<int>(std::max<int64_t>(scale, 0))};
}

std::optional<Value> parse_number(std::string_view text, Arena& arena) {
  if (Value number; parse_short_number(text, number) || parse_medium_number(text, number))
    return number;
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const char* first = text.data() + (text.starts_with('-') ? 1 : 0);
  // fast_float would also take words such as "nan" and "infinity".
  if (first == end || (!is_digit(*first) && *first != '.')) return std::nullopt;

  if (Value number; parse_plain_number(first, end, first != text.data(), number)) return number;
  int64_t integer = 0;
  if (const auto read = std::from_chars(text.data(), end, integer);
      read.ptr == end && read.ec == std::errc()) {
    return Value::of_int(integer);
  }
  if (const std::optional<Decimal> exact = parse_decimal(text)) {
    static_assert(kLeastFloatWithExponent == 1e16);
    const auto is_exponent_mark = [](char c) { return c > '9'; };
    const bool has_exponent = std::any_of(first, end, is_exponent_mark);
    if (!has_exponent ||
        fits_precision(*exact, std::min(exact->scale + 16, kMaxDecimalPrecision))) {
      const bool is_whole = exact->scale == 0 && std::all_of(first, end, is_digit);
      return Value::of_decimal(is_whole ? *exact : as_fraction(*exact), arena);
    }
  }
  double real = 0;
  const auto read = fast_float::from_chars(text.data(), end, real);
  if (read.ptr != end || read.ec != std::errc() || !std::isfinite(real)) return std::nullopt;
  return Value::of_float(real);
}

std::optional<Value> parse_number(std::string_view text) {
  Arena arena;
  const std::optional<Value> number = parse_number(text, arena);
  return number && number->is_view() ? Value::of_float(number->as_number()) : number;
}

constinit const std::array<DigitGroup, 1000> kLeadingGroups = make_digit_groups(true);
constinit const std::array<DigitGroup, 1000> kTrailingGroups = make_digit_groups(false);

char* write_any_int(char* out, int64_t value) {
  if (value < 0 || value >= 1'000'000'000) return std::to_chars(out, out + kNumberRoom, value).ptr;
  const auto number = static_cast<uint32_t>(value);
  out = kLeadingGroups[number / 1'000'000].write(out);
  kTrailingGroups[number / 1000 % 1000].write(out);
  kTrailingGroups[number % 1000].write(out + 3);
  return out + 6;
}

char* write_any_decimal(char* out, const Value& decimal) {
  const Decimal number = decimal.as_decimal();
  if (number.unscaled < 0) *out++ = '-';
  char room[kNumberRoom];
  const __int128 size = number.unscaled < 0 ? -number.unscaled : number.unscaled;
  std::string_view digits(room, size <= UINT64_MAX ? fmt::format_to(room, FMT_COMPILE("{}"),
                                                                    static_cast<uint64_t>(size))
                                                   : fmt::format_to(room, FMT_COMPILE("{}"), size));
  if (number.scale == 0) return std::ranges::copy(digits, out).out;

  // How many of the digits stand before the point. Below zero, it counts the zeros after the point.
  const int whole = static_cast<int>(digits.size()) - number.scale;
  if (!number.is_fixed) {
    if (size == 0) return std::copy_n("0.0", 3, out);
    while (std::ssize(digits) > whole + 1 && digits.ends_with('0')) digits.remove_suffix(1);
    if (whole < -3) {
      return fmt::format_to(out, FMT_COMPILE("{}{}{}e-{:02}"), digits[0],
                            digits.size() > 1 ? "." : "", digits.substr(1), 1 - whole);
    }
  }
  if (whole <= 0) {
    return std::ranges::copy(digits, std::fill_n(std::copy_n("0.", 2, out), -whole, '0')).out;
  }
  out = std::copy_n(digits.data(), whole, out);
  *out++ = '.';
  return std::ranges::copy(digits.substr(whole), out).out;
}

char* write_float(char* out, double value) {
  // Most data has few decimals. No two decimals of up to 15 digits name the same float, so one
  // that reads back right is the shortest.
  const double size = std::abs(value);
  if (size >= 1e-4 && size < 1e8) {
    const int64_t millionths = static_cast<int64_t>(size * 1e6 + 0.5);  // NOLINT(*-roundings)
    if (static_cast<double>(millionths) / 1e6 == size) {
      const auto whole = static_cast<int64_t>(size);
      const auto fraction = static_cast<uint32_t>(millionths - 1'000'000 * whole);
      *out = '-';
      out = write_int(out + (value < 0 ? 1 : 0), whole);
      *out++ = '.';
      char* end = kTrailingGroups[fraction / 1000].write(out);
      return fraction % 1000 == 0 ? end : kTrailingGroups[fraction % 1000].write(out + 3);
    }
  }
  if (std::isnan(value)) return std::copy_n("nan", 3, out);
  char* end = fmt::format_to(out, FMT_COMPILE("{}"), value);
  const bool looks_whole =
      size < kLeastFloatWithExponent && static_cast<double>(static_cast<int64_t>(size)) == size;
  return looks_whole ? std::copy_n(".0", 2, end) : end;
}

}  // namespace windrow
