#include "io/format/text_shapes.h"

#include <algorithm>
#include <cmath>

#include "io/format/number_style.h"
#include "table/value_text.h"
#include "time/date_text.h"

namespace windrow {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_ascii_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }

}  // namespace

bool means_no_number(std::string_view text) {
  text = trim(text);
  return text == "-" || text == "--" || text == "\u2013" || text == "\u2014" || means_null(text);
}

std::optional<double> infinity_of(std::string_view text) {
  const double value = text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool is_infinite =
      equal_ignoring_case(text, "inf") || equal_ignoring_case(text, "infinity") || text == "\u221E";
  return is_infinite ? std::optional(value) : std::nullopt;
}

std::string_view currency_of(std::string_view text) {
  static constexpr std::string_view kSigns[] = {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9"};
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto* sign = std::ranges::find_if(
      kSigns, [&](auto one) { return text.starts_with(one) || text.ends_with(one); });
  return sign == std::end(kSigns) ? std::string_view() : *sign;
}

std::string without_currency(std::string_view text, std::string_view sign) {
  const size_t at = text.find(sign);
  return std::string(trim(text.substr(0, at))).append(trim(text.substr(at + sign.size())));
}

size_t leading_clock_digits(std::string_view text) {
  const size_t colon = text.find_first_not_of(kDecimalDigits);
  if (colon == text.npos || text[colon] != ':' || text.size() < colon + 3) return 0;
  const size_t end = text.find_first_not_of(":.0123456789");
  const bool has_minutes =
      std::min(text.find_first_not_of(kDecimalDigits, colon + 1), text.size()) == colon + 3;
  return has_minutes && (end == text.npos || is_half_day(text.substr(end))) ? colon : 0;
}

bool is_version(std::string_view text) {
  return std::ranges::count(text, '.') >= 2 &&
         text.find_first_not_of(".0123456789") == std::string_view::npos;
}

bool is_placeholder(std::string_view text) {
  static constexpr std::string_view kWords[] = {"\u2212",    "\u2026",  "n.a.", "n/d",
                                                "unknown",   "missing", "tbd",  "no data",
                                                "undefined", "#NAME?"};
  const auto is_mark = [](char c) {
    return c >= ' ' && c <= '~' && !is_digit(c) && !is_ascii_letter(c);
  };
  return std::ranges::all_of(text, is_mark) || (text.starts_with('#') && text.ends_with('!')) ||
         std::ranges::any_of(kWords, [&](auto word) { return equal_ignoring_case(text, word); });
}

bool is_amount(std::string_view text) {
  const size_t first = text.find_first_of(kDecimalDigits);
  if (first == std::string_view::npos || has_leading_zero(text)) return false;
  const std::string_view before = text.substr(0, first);
  const std::string_view number = text.substr(first, text.find_last_of(kDecimalDigits) + 1 - first);
  const bool has_currency_code = before.size() == 4 && before[3] == ' ' &&
                                 std::ranges::all_of(before.substr(0, 3), is_capital);
  // Other letters before the number make it a name, such as `row 5`.
  const bool is_name = std::ranges::any_of(before, is_ascii_letter) && !has_currency_code &&
                       before.find('$') == std::string_view::npos;
  return !is_name && NumberStyleGuess().observe(number);
}

DateShape date_shape(std::string_view text) {
  DateText date;
  if (!scan_date(text, date) || !date.clock.exists) return DateShape::kNoDate;
  // Versions such as 1.2.10 can be read as dotted dates, but are more likely text.
  if (date.form == DateText::Form::kDotted && date.has_short_year &&
      text.size() < std::string_view("01.02.24").size()) {
    return DateShape::kNoDate;
  }
  const bool is_local_iso = date.form == DateText::Form::kIso && !date.clock.offset;
  return is_local_iso ? DateShape::kSortsAsText : DateShape::kOther;
}

bool is_iso_timestamp(std::string_view text) {
  DateText date;
  return text.find(':') != std::string_view::npos && scan_date(text, date) &&
         date.form == DateText::Form::kIso && text[4] == '-';
}

std::string_view fraction_of(std::string_view number, char decimal_mark) {
  const size_t mark = number.find_last_not_of(kDecimalDigits);
  return mark != std::string_view::npos && number[mark] == decimal_mark ? number.substr(mark + 1)
                                                                        : std::string_view();
}

}  // namespace windrow
