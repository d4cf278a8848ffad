#pragma once

// A packed row is its cells, one after another, so rows can be joined and cut as bytes. A cell is a
// byte for its Kind, and then:
//
//   null                     nothing
//   bool, int, float, time   8 bytes, lowest first
//   text, JSON               the size in 4 bytes, and the text
//   list                     the number of items in 4 bytes, and their cells
//   decimal                  a byte each for the scale, whether it is fixed and the size of the
//                            unscaled value, and that value
//
// Checkpoints hold these bytes.

#include <functional>
#include <span>

#include "table/table.h"

namespace windrow {

/// A table's rows, packed and ordered by group. The rows of a group keep their order.
struct PackedRows {
  /// Packs the `columns` of each row. `group_of_row` has a number below `groups` for each.
  PackedRows(const Table& table, std::span<const size_t> columns,
             std::span<const uint32_t> group_of_row, size_t groups);

  std::string_view group(size_t at) const {
    return {bytes.data() + group_starts[at], bytes.data() + group_starts[at + 1]};
  }

  Buffer<char> bytes;
  std::vector<size_t> group_starts;  ///< The offset of each group, and lastly the end.
  Buffer<size_t> row_sizes;          ///< These are in the table's order.
};

/// Turns packed rows into tables of a few thousand rows.
class RowUnpacker {
 public:
  RowUnpacker(size_t columns, std::function<void(const Table&)> take);

  /// `rows` must stay valid until the next `flush`.
  void add(std::string_view rows);
  void flush();

 private:
  std::function<void(const Table&)> take_;
  Table table_;
};

}  // namespace windrow
