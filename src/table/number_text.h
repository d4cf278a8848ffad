#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "table/value.h"

namespace windrow {

/// The minimum scale of a fraction parsed from text. It gives `12.5` and `12.55` the same form, so
/// they can be added and compared as integers. Users never see it, since both print in their
/// shortest form.
constexpr int kUsualScale = 3;

/// The same number at a scale that prints with a point: kUsualScale or more, if it stays short.
Decimal as_fraction(const Decimal& number);

/// A number written with an exponent is parsed as a float from this magnitude up, so it prints with
/// an exponent again.
constexpr double kLeastFloatWithExponent = 1e16;

/// Parses a number such as `-12`, `3.5` or `1e-9`. Digits alone give an integer if they fit. Any
/// other number of up to 38 digits is a decimal, and the rest are floats.
std::optional<Value> parse_number(std::string_view text, Arena& arena);
/// The same, but a decimal that does not fit 64 bits is rounded to a float.
std::optional<Value> parse_number(std::string_view text);

/// Parses a number as a decimal, at about the scale that it was written with. Returns nothing if
/// `text` is not a number, or needs more than 38 digits.
std::optional<Decimal> parse_decimal(std::string_view text);

/// Like `parse_short_number`, for a text of `size` bytes that lies at the top of `digits`, with '0'
/// taken from each byte. The bytes below it are zero, and so read as leading zeros.
inline bool parse_digit_word(uint64_t digits, size_t size, Value& number) {
  const uint64_t point = zero_bytes(digits ^ repeat_byte('.' ^ '0'));
  size_t decimals = 0;
  if (point != 0) {
    const uint64_t through_point = point ^ (point - 1);
    digits = (digits << 8 & through_point) | (digits & ~through_point);
    decimals = 7 - static_cast<unsigned>(std::countr_zero(point)) / 8;
    if (size == 1) return false;
  }
  if (((digits + repeat_byte(0x76)) | digits) & repeat_byte(0x80)) return false;

  digits = (digits * (10 * 256 + 1)) >> 8 & 0x00FF00FF00FF00FF;
  digits = (digits * (100 * 65536 + 1)) >> 16 & 0x0000FFFF0000FFFF;
  const auto whole = static_cast<int64_t>((digits * (10000 * (uint64_t{1} << 32) + 1)) >> 32);
  static_assert(kUsualScale == 3);
  static constexpr int64_t kFactors[] = {1000, 100, 10, 1, 1, 1, 1, 1};
  static constexpr uint8_t kScales[] = {3, 3, 3, 3, 4, 5, 6, 7};
  number = point != 0 ? Value::of_short_decimal(whole * kFactors[decimals], kScales[decimals])
                      : Value::of_int(whole);
  return true;
}

/// The loop-free fast path for unsigned numbers of up to eight bytes, including the point. If it
/// returns false, `text` may still be a number: call `parse_number`.
inline bool parse_short_number(std::string_view text, Value& number) {
  const size_t size = text.size();
  const char* bytes = text.data();
  constexpr uint32_t kZeros = 0x30303030;
  if (size - 4 <= 4) [[likely]] {
    return parse_digit_word(uint64_t{load<uint32_t>(bytes + size - 4) ^ kZeros} << 32 |
                                uint64_t{load<uint32_t>(bytes) ^ kZeros} << (64 - 8 * size),
                            size, number);
  }
  return size - 1 < 3 &&
         parse_digit_word((load_up_to_8(bytes, size) ^ kZeros) << (64 - 8 * size), size, number);
}

/// The same for unsigned numbers of nine to sixteen bytes.
bool parse_medium_number(std::string_view text, Value& number);

/// The buffer size that `write_int`, `write_float` and `write_decimal` need.
constexpr size_t kNumberRoom = 48;

/// Up to three digits of a number below 1000.
struct DigitGroup {
  char digits[3];
  uint8_t size;

  /// May use four bytes.
  char* write(char* out) const {
    const auto word = load<uint32_t>(reinterpret_cast<const char*>(this));
    std::memcpy(out, &word, sizeof word);
    return out + (word >> 24);
  }
};
/// The groups as they begin a number, with no zeros before them.
extern const std::array<DigitGroup, 1000> kLeadingGroups;
/// The groups with all three digits. Their sizes leave out the zeros that would end a fraction.
extern const std::array<DigitGroup, 1000> kTrailingGroups;

// The slow paths of the functions below.
char* write_any_int(char* out, int64_t value);
char* write_any_decimal(char* out, const Value& decimal);

// Each of the following returns the end of what it wrote.

inline char* write_int(char* out, int64_t value) {
  if (static_cast<uint64_t>(value) >= 1'000'000) return write_any_int(out, value);
  const uint32_t high = static_cast<uint32_t>(value) / 1000;
  const uint32_t low = static_cast<uint32_t>(value) - 1000 * high;
  // Whether there are two groups is hard to predict, so this does not branch on it.
  const uint32_t if_one_group = -static_cast<uint32_t>(high == 0);
  out = kLeadingGroups[high | (low & if_one_group)].write(out);
  kTrailingGroups[low].write(out);
  return out + (3 & ~if_one_group);
}

/// The shortest text that reads back as the same float: `0.1`, `4.0`, `1e+17`, `nan`, `inf`.
char* write_float(char* out, double value);

/// A fixed decimal has all the digits of its scale: `30.30`. Any other is as short as it can be, as
/// a float is: `30.3`, `100.0`, `1e-05`. At scale 0 there is no point.
inline char* write_decimal(char* out, const Value& decimal) {
  static_assert(kUsualScale == 3);
  if (decimal.form() != Value::of_short_decimal(0, kUsualScale).form())
    return write_any_decimal(out, decimal);
  const auto bits = static_cast<uint64_t>(decimal.as_int());
  const uint64_t is_negative = bits >> 63;
  const uint64_t size = is_negative != 0 ? -bits : bits;
  *out = '-';
  out = write_int(out + is_negative, static_cast<int64_t>(size / 1000));
  *out = '.';
  return kTrailingGroups[size % 1000].write(out + 1);
}

}  // namespace windrow
