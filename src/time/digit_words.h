#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

// Decimal digits, read eight at a time. A word of digits holds one of 0 to 9 in each byte, with the
// first digit lowest.

namespace windrow {

/// Eight characters as `load` would give them.
consteval uint64_t word_of(std::string_view text) {
  uint64_t word = 0;
  for (size_t i = 0; i < 8; ++i) word |= static_cast<uint64_t>(text[i]) << (8 * i);
  return word;
}

inline uint64_t load_digits(const char* bytes) { return load<uint64_t>(bytes) ^ repeat_byte('0'); }

/// Zero if no byte of `word` is above the same byte of `limits`, which are below 128.
constexpr uint64_t bytes_above(uint64_t word, uint64_t limits) {
  return ((word + (repeat_byte(0x7F) - limits)) | word) & repeat_byte(0x80);
}

constexpr uint64_t non_digits(uint64_t word) { return bytes_above(word, repeat_byte(9)); }

/// Sets each byte to the two-digit number formed by its digit and the next.
constexpr uint64_t digit_pairs(uint64_t digits) { return digits * 10 + (digits >> 8); }

constexpr uint64_t digits_value(uint64_t digits) {
  const uint64_t pairs = digit_pairs(digits) & 0x00FF00FF00FF00FF;
  const uint64_t fours = (pairs * (100 * 65536 + 1)) >> 16 & 0x0000FFFF0000FFFF;
  return (fours * (10000 * (uint64_t{1} << 32) + 1)) >> 32;
}

/// The inverse of `digits_value`, for a number below 100,000,000.
constexpr uint64_t digits_of(uint32_t number) {
  const uint64_t fours = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486) >> 20 & 0x0000007F0000007F;
  const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (pairs * 103) >> 10 & 0x000F000F000F000F;
  return tens | (pairs - 10 * tens) << 8;
}

/// False unless `text` is 1 to 19 digits.
inline bool read_digits(std::string_view text, uint64_t& value) {
  constexpr uint64_t kWordScale = 100'000'000;
  const char* bytes = text.data();
  const size_t size = text.size();
  if (size - 1 >= 19) return false;
  // The leading digits are pushed to the top of their word, so that the bytes below read as zeros.
  const size_t padding = 8 * (-size % 8);
  if (size <= 8) {
    const uint64_t digits = (load_up_to_8(bytes, size) ^ repeat_byte('0')) << padding;
    value = digits_value(digits);
    return non_digits(digits) == 0;
  }
  const uint64_t first = load_digits(bytes) << padding;
  const uint64_t last = load_digits(bytes + size - 8);
  uint64_t wrong = non_digits(first) | non_digits(last);
  value = digits_value(first);
  if (size > 16) {
    const uint64_t middle = load_digits(bytes + size - 16);
    wrong |= non_digits(middle);
    value = value * kWordScale + digits_value(middle);
  }
  value = value * kWordScale + digits_value(last);
  return wrong == 0;
}

}  // namespace windrow
