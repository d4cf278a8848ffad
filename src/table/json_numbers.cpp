#include "table/json_numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "table/number_text.h"

namespace windrow {
namespace {

constexpr uint64_t kFirstStandIn = uint64_t{1} << 63;
/// A number with fewer bytes than this has at most 15 digits.
constexpr size_t kLongNumber = 16;

bool is_digit_or_point(char c) { return is_digit(c) || c == '.'; }

/// A quick test that looks at few bytes, and does not tell numbers from strings.
bool has_long_run_of_digits(std::string_view json) {
  for (size_t at = kLongNumber - 1; at < json.size(); at += kLongNumber) {
    if (!is_digit_or_point(json[at])) continue;
    size_t begin = at;
    size_t end = at;
    while (begin > 0 && is_digit_or_point(json[begin - 1])) --begin;
    while (end < json.size() && is_digit_or_point(json[end])) ++end;
    if (end - begin >= kLongNumber) return true;
  }
  return false;
}

/// Appends `json` to `out`, but calls `append_number` for each long number outside its strings.
template <class AppendNumber>
void rewrite_long_numbers(std::string_view json, std::string& out, AppendNumber append_number) {
  const auto is_in_number = [](char c) {
    return is_digit_or_point(c) || c == '-' || c == '+' || c == 'e' || c == 'E';
  };
  size_t copied = 0;
  for (size_t at = 0; at < json.size();) {
    const size_t begin = at++;
    if (json[begin] == '"') {
      while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
      ++at;
    } else if (is_in_number(json[begin])) {
      while (at < json.size() && is_in_number(json[at])) ++at;
      if (at - begin < kLongNumber) continue;
      out += json.substr(copied, begin - copied);
      append_number(json.substr(begin, at - begin));
      copied = at;
    }
  }
  out += json.substr(copied);
}

/// True if JSON allows `text`, and it is a number that 64-bit integers cannot hold.
bool needs_stand_in(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const size_t point = digits.find('.');
  if (!is_digit(digits[0]) || (digits[0] == '0' && is_digit(digits[1])) ||
      (point != digits.npos && (point + 1 == digits.size() || !is_digit(digits[point + 1])))) {
    return false;
  }
  Arena arena;
  const std::optional<Value> number = parse_number(text, arena);
  // An integer of more than 38 digits is left to be refused, so that no id is rounded.
  return number && number->kind() != Kind::kInt &&
         (number->kind() == Kind::kDecimal || !std::ranges::all_of(digits, is_digit));
}

}  // namespace

const std::string* JsonNumbers::set_aside(std::string_view json) {
  long_numbers_.clear();
  if (!has_long_run_of_digits(json)) return nullptr;
  text_.clear();
  rewrite_long_numbers(json, text_, [&](std::string_view number) {
    if (!needs_stand_in(number)) {
      text_ += number;
      return;
    }
    char room[kNumberRoom];
    text_.append(room,
                 std::to_chars(room, std::end(room), kFirstStandIn + long_numbers_.size()).ptr);
    long_numbers_.emplace_back(number);
  });
  return long_numbers_.empty() ? nullptr : &text_;
}

Value JsonNumbers::of_float(double rounded) {
  const auto number =
      std::abs(rounded) < kLeastFloatWithExponent ? to_decimal(rounded) : std::nullopt;
  if (!number) return Value::of_float(rounded);
  const Decimal fraction = as_fraction(*number);
  return Value::of_short_decimal(static_cast<int64_t>(fraction.unscaled), fraction.scale);
}

Value JsonNumbers::of_stand_in(uint64_t stand_in, Arena& arena) const {
  return *parse_number(long_numbers_.at(stand_in - kFirstStandIn), arena);
}

std::string JsonNumbers::restore(std::string json) const {
  if (long_numbers_.empty()) return json;
  std::string restored;
  rewrite_long_numbers(json, restored, [&](std::string_view number) {
    uint64_t integer = 0;
    const bool is_stand_in =
        std::from_chars(number.begin(), number.end(), integer).ptr == number.end() &&
        integer >= kFirstStandIn;
    restored += is_stand_in ? long_numbers_.at(integer - kFirstStandIn) : number;
  });
  return restored;
}

}  // namespace windrow
