#pragma once

#include <arrow/type_fwd.h>

#include <span>
#include <string>

#include "format/arrow/cell_maker.h"
#include "time/time_writer.h"

namespace windrow {

/// The elements of one list, or the entries of one map.
struct Items {
  const arrow::Array* values;
  int64_t begin;
  int64_t end;
  const arrow::Array* keys = nullptr;
};

Items items_of(const arrow::Array& lists, int64_t row);

/// Makes null those of `cells` whose elements are, counting from the element `first`.
void clear_nulls(const arrow::Array& array, int64_t first, std::span<Value> cells);

/// Reads the elements of Arrow arrays of any type as cells. Text may point into the array.
class ArrayCells {
 public:
  ArrayCells(CellMaker& maker, bool zoneless_is_local)
      : maker_(maker), zoneless_is_local_(zoneless_is_local) {}

  /// Fills `cells` with the elements from `first` on.
  void read(const arrow::Array& array, int64_t first, std::span<Value> cells);

  std::string text_at(const arrow::Array& array, int64_t row);

 private:
  Value cell_at(const arrow::Array& array, int64_t row);
  /// For the types that have no loop of their own. The element is not null.
  Value rare_cell_at(const arrow::Array& array, int64_t row);
  void append_nested(std::string& json, const arrow::Array& array, int64_t row);

  CellMaker& maker_;
  bool zoneless_is_local_;
  TimeWriter times_{TimeStyle{}};
};

}  // namespace windrow
