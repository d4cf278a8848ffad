#pragma once

// What a cell of text looks like. The inferrer and the converter must agree on this.

#include <optional>
#include <string_view>

#include "base/text.h"
#include "table/codes.h"
#include "table/type.h"

namespace windrow {

/// The value of `inf`, `-Infinity` and the like.
std::optional<double> infinity_of(std::string_view text);

/// True for text that means null in a numeric column: whatever `means_null` accepts, and a lone
/// dash.
bool means_no_number(std::string_view text);

/// The currency sign before or after the digits of `$9.50` or `9,50 €`. Empty if there is none.
std::string_view currency_of(std::string_view text);
/// `text` without that sign.
std::string without_currency(std::string_view text, std::string_view sign);

/// True for `2.10.1`.
bool is_version(std::string_view text);

/// True for `?`, `#DIV/0!`, `unknown` and the like, which stand in for a value of any type.
bool is_placeholder(std::string_view text);

/// True for a number with a currency, a unit or brackets around it: `($9.50)`, `USD 9.50`, `12 kg`.
bool is_amount(std::string_view text);

/// For a time of day or a length of time, such as `9:05`, `25:10:00` or `9:05 PM`: how many digits
/// stand before its first colon. Otherwise 0.
size_t leading_clock_digits(std::string_view text);

/// How a text relates to times.
enum class DateShape {
  kNoDate,
  kSortsAsText,  ///< ISO 8601 with no zone, which sorts correctly as text.
  kOther,
};
DateShape date_shape(std::string_view text);
/// True for a date with hyphens and a time of day, as in `2024-06-01 09:30:00`.
bool is_iso_timestamp(std::string_view text);

/// The digits after the decimal mark of a number that ends with them. Empty if there are none.
std::string_view fraction_of(std::string_view number, char decimal_mark);

/// True for the fraction of `2.10`, but not for that of `2.1` or `2.0`.
inline bool has_needless_zero(std::string_view fraction) {
  return fraction.size() > 1 && fraction.back() == '0';
}

}  // namespace windrow
