#pragma once

#include <algorithm>

#include "table/table.h"

namespace windrow {

/// A deep copy, which owns everything that its cells point at.
inline Table copy_of(const Table& table) {
  Table copy{.rows = table.rows};
  copy.columns.reserve(table.columns.size());
  for (const Column& cells : table.columns) {
    Column& own = copy.columns.emplace_back(table.rows);
    const auto is_text = [](const Value& cell) { return cell.kind() == Kind::kText; };
    size_t bytes = 0;
    for (size_t row = 0; row < table.rows; ++row)
      bytes += is_text(cells[row]) ? cells[row].as_text().size() : 0;
    // One more byte keeps empty texts from pointing at nothing.
    char* text = copy.arena.allocate<char>(bytes + 1).data();
    for (size_t row = 0; row < table.rows; ++row) {
      const Value& cell = cells[row];
      own[row] = is_text(cell) ? cell.moved_to(text) : cell.copied_to(copy.arena);
      if (is_text(cell)) text = std::ranges::copy(cell.as_text(), text).out;
    }
  }
  return copy;
}

/// A shallow copy of a range of rows, whose cells point at the original text.
inline Table rows_of(const Table& table, size_t begin, size_t end) {
  Table rows{.rows = end - begin};
  for (const Column& column : table.columns) {
    rows.columns.emplace_back(column.data() + begin, column.data() + end);
  }
  return rows;
}

}  // namespace windrow
