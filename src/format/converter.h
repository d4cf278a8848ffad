#pragma once

#include <string>

#include "format/read_options.h"
#include "table/field.h"
#include "table/table.h"

namespace windrow {

/// How a column's text is written. It is settled once, from the first rows.
struct ColumnStyle {
  bool holds_numbers = true;
  TimeSpelling times;
};

/// `NA`, `N/A`, `null` and the like: null where a number or a time is expected.
bool means_null(std::string_view text);

/// False for `007`, which is a code unless a number is asked for.
bool looks_like_number(std::string_view text);

/// Gives one column's cells the type that their use needs. Safe to share between threads.
class Converter {
 public:
  Converter(const FieldRequest& request, ColumnStyle style, Zone zone);

  /// A cell that cannot be converted stays as it is, and is a fault of column `index` alone.
  void convert(Column& cells, size_t index, RowFaults& faults) const;

 private:
  void to_numbers(Column& cells, size_t index, RowFaults& faults) const;
  void to_times(Column& cells, size_t index, RowFaults& faults) const;
  void to_bools(Column& cells, size_t index, RowFaults& faults) const;
  /// False if the cell is at fault.
  bool to_number(Value& cell) const;
  RowFault fault(size_t row, size_t index, const Value& cell, std::string_view why) const;

  std::string name_;
  Need need_;
  ColumnStyle style_;
  Zone zone_;
};

}  // namespace windrow
