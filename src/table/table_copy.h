#pragma once

#include "table/table.h"

namespace windrow {

/// The same rows, in a table that owns all that its cells point at.
inline Table copy_of(const Table& table) {
  Table copy{.rows = table.rows};
  copy.columns.reserve(table.columns.size());
  for (const Column& cells : table.columns) {
    Column& own = copy.columns.emplace_back(table.rows);
    for (size_t row = 0; row < table.rows; ++row) own[row] = cells[row].copied_to(copy.arena);
  }
  return copy;
}

}  // namespace windrow
