#pragma once

// A code is text that reads as a number, but would lose its identity as one.

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "table/decimal.h"

namespace windrow {

/// True for `007`, which is a code unless a number is asked for.
inline bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

/// True for a whole number of more digits than a decimal holds.
inline bool is_overlong_integer(std::string_view text) {
  text = trim(text);
  text.remove_prefix(std::min(text.find_first_not_of("+-0"), text.size()));
  return text.size() > kMaxDecimalPrecision && std::ranges::all_of(text, is_digit);
}

/// True for `007`, for a telephone number such as `+15550100`, and for an overlong integer.
inline bool is_code(std::string_view text) {
  constexpr size_t kShortestTelephoneNumber = 8;
  if (text.size() < kShortestTelephoneNumber) return has_leading_zero(text);
  return has_leading_zero(text) ||
         (text.size() > kMaxDecimalPrecision && is_overlong_integer(text)) ||
         (text[0] == '+' && text.find_first_not_of("0123456789 ", 1) == text.npos);
}

}  // namespace windrow
