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
  if (std::isnan(*a)) return std::isnan(*b);
  return std::abs(*a - *b) <= kTolerance * std::max(1.0, std::abs(*a));
}

std::string spelled(std::monostate /*null*/) { return "null"; }
std::string spelled(bool value) { return value ? "true" : "false"; }
std::string spelled(int64_t value) { return std::to_string(value); }
std::string spelled(const std::string& text) { return "'" + text + "'"; }
std::string spelled(const ListCell& list) { return list.text; }
std::string spelled(const DecimalCell& decimal) { return decimal.text; }

std::string spelled(double value) {
  return std::trunc(value) == value ? fmt::format("{:.1f}", value) : fmt::to_string(value);
}

std::string spelled(TimeCell cell) {
  const Instant time = cell.time;
  return time % kSecond == 0 ? fmt::format("{}s", time / kSecond) : fmt::format("{}ns", time);
}

std::string rows_from(const Cells& table, size_t first) {
  std::string text;
  for (size_t row = first; row < std::min(first + kRowsShown, table.rows.size()); ++row) {
    text += "  " + text_of(list_cell(table.rows[row])) + "\n";
  }
  return text;
}

}  // namespace

Cell tenths_cell(int64_t tenths) {
  const int64_t size = std::abs(tenths);
  return DecimalCell{fmt::format("{}{}.{}", tenths < 0 ? "-" : "", size / 10, size % 10)};
}

Cell list_cell(const std::vector<Cell>& items) {
  std::string text;
  for (const Cell& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
  return ListCell{"[" + text + "]"};
}

std::string text_of(const Cell& cell) {
  return std::visit([](const auto& value) { return spelled(value); }, cell);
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
