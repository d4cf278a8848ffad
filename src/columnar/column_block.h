#pragma once

#include <memory>
#include <span>

#include "format/arrow/column_profile.h"
#include "table/table.h"

namespace windrow {

/// Some cells of one column, laid out as an Arrow array.
struct ArrowColumn {
  /// `profile` must cover the cells. Times that become text are written in `zone`.
  ArrowColumn(std::span<const Value> cells, const ColumnProfile& profile, const Zone& zone);

  /// Not for lists.
  Value at(size_t row) const;

  ColumnProfile::Shape shape;
  Nanos time_unit;
  size_t size;
  size_t nulls = 0;
  Buffer<uint8_t> validity;  ///< Empty if there is no null.
  Buffer<uint8_t> bits;
  Buffer<int64_t> words;
  Buffer<int32_t> offsets;
  Buffer<char> text;
  std::unique_ptr<ArrowColumn> items;
};

/// A copy of some cells of one column. Those of one plain kind, as nearly all are, are kept as
/// Arrow has them, so that handing them over costs nothing.
class ColumnBlock {
 public:
  explicit ColumnBlock(std::span<const Value> cells);

  const ColumnProfile& profile() const { return profile_; }
  Value at(size_t row) const { return arrow_ ? arrow_->at(row) : mixed_[row]; }

  /// Null unless it is laid out as a column with that profile is.
  std::shared_ptr<const ArrowColumn> as_arrow(const ColumnProfile& whole) const;

 private:
  ColumnProfile profile_;
  std::shared_ptr<const ArrowColumn> arrow_;
  Column mixed_;
  Arena arena_;
};

}  // namespace windrow
