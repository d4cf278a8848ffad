#include "format/arrow/cell_maker.h"

#include <fmt/core.h>

#include <charconv>
#include <ctime>

#include "base/utf8.h"
#include "table/number_text.h"

namespace windrow {
namespace {

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const unsigned char byte : bytes) {
    out += kDigits[byte >> 4];
    out += kDigits[byte & 15];
  }
}

}  // namespace

Value CellMaker::of_single(float number) {
  if (!std::isfinite(number)) return of_double(number);
  char digits[kNumberRoom];
  const auto written =
      std::to_chars(digits, digits + sizeof digits, number, std::chars_format::scientific);
  double wide = 0;
  std::from_chars(digits, written.ptr, wide);
  return Value::of_float(wide);
}

Value CellMaker::of_unsigned(uint64_t number) {
  if (number <= INT64_MAX) return Value::of_int(static_cast<int64_t>(number));
  return Value::of_text(arena_.copy(std::to_string(number)));
}

Value CellMaker::of_decimal(std::string_view digits) {
  const std::optional<Value> number = parse_number(digits);
  const bool is_whole = digits.find_first_of(".E") == std::string_view::npos;
  if (number && (!is_whole || number->kind() == Kind::kInt)) return *number;
  return Value::of_text(arena_.copy(digits));
}

Value CellMaker::of_binary(std::string_view bytes) {
  if (is_valid_utf8(bytes)) return Value::of_text(bytes);
  std::string text = "\\x";
  append_hex(text, bytes);
  return Value::of_text(arena_.copy(text));
}

Value CellMaker::of_uuid(std::string_view bytes) {
  std::string text;
  append_hex(text, bytes);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return Value::of_text(arena_.copy(text));
}

Value CellMaker::of_duration(int64_t count, Nanos unit) {
  const int64_t per_second = kSecond / unit;
  if (count % per_second == 0) return Value::of_int(count / per_second);
  return Value::of_float(static_cast<double>(count) / static_cast<double>(per_second));
}

Value CellMaker::beyond_time(WideNanos reading, bool is_local) {
  const auto seconds = static_cast<std::time_t>(wide_floor_div(reading, kSecond));
  std::tm parts{};
  const std::string_view text = arena_.copy(
      ::gmtime_r(&seconds, &parts) == nullptr
          ? fmt::format("{} seconds after 1970", seconds)
          : fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}", parts.tm_year + int64_t{1900},
                        parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                        is_local ? "" : "Z"));
  beyond_time_.insert(text.data());
  return Value::of_text(text);
}

bool CellMaker::is_beyond_time(const Value& cell) const {
  return cell.kind() == Kind::kText && beyond_time_.contains(cell.as_text().data());
}

}  // namespace windrow
