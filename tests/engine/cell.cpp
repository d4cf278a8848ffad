#include "engine/cell.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace windrow {
namespace {

constexpr double kTolerance = 1e-9;
constexpr size_t kRowsShown = 4;

bool matches(const Cell& expected, const Cell& actual) {
  const double* a = std::get_if<double>(&expected);
  const double* b = std::get_if<double>(&actual);
  if (a == nullptr || b == nullptr) return expected == actual;
  return std::abs(*a - *b) <= kTolerance * std::max(1.0, std::abs(*a));
}

std::string rows_from(const Cells& table, size_t first) {
  std::string text;
  for (size_t row = first; row < std::min(first + kRowsShown, table.rows.size()); ++row) {
    text += "  " + text_of(list_cell(table.rows[row])) + "\n";
  }
  return text;
}

}  // namespace

Cell null_cell() { return "null"; }
Cell bool_cell(bool value) { return value ? "true" : "false"; }
Cell int_cell(int64_t value) { return std::to_string(value); }

Cell time_cell(Instant time) {
  return time % kSecond == 0 ? fmt::format("{}s", time / kSecond) : fmt::format("{}ns", time);
}

Cell list_cell(const std::vector<Cell>& items) {
  std::string text;
  for (const Cell& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
  return "[" + text + "]";
}

std::string text_of(const Cell& cell) {
  const double* number = std::get_if<double>(&cell);
  if (number == nullptr) return std::get<std::string>(cell);
  return std::trunc(*number) == *number ? fmt::format("{:.1f}", *number) : fmt::to_string(*number);
}

std::string difference(const Cells& expected, const Cells& actual) {
  if (expected.columns != actual.columns) {
    return fmt::format("expected the columns {}, not {}\n", fmt::join(expected.columns, ","),
                       fmt::join(actual.columns, ","));
  }
  const auto [wanted, found] = std::ranges::mismatch(
      expected.rows, actual.rows,
      [](const auto& a, const auto& b) { return std::ranges::equal(a, b, matches); });
  if (wanted == expected.rows.end() && found == actual.rows.end()) return "";

  const size_t row = wanted - expected.rows.begin();
  return fmt::format("{} differ after {} rows\nexpected:\n{}actual:\n{}",
                     fmt::join(expected.columns, ","), row, rows_from(expected, row),
                     rows_from(actual, row));
}

}  // namespace windrow
