#pragma once

#include <string>

#include "base/text.h"
#include "format/number_style.h"
#include "format/read_options.h"
#include "table/field.h"
#include "table/table.h"

namespace windrow {

/// How a column's text is written. It is settled once, from the first rows.
struct ColumnStyle {
  bool holds_numbers = true;
  TimeSpelling times;
  NumberStyle numbers;

  static void fields(auto& self, auto& archive) {
    archive(self.holds_numbers, self.times.epoch_unit, self.times.date_order, self.times.pattern,
            self.times.unit_is_guessed, self.numbers.decimal_mark, self.numbers.is_sure_of_points,
            self.numbers.is_sure_of_commas);
  }
};

/// True for `007`, which is a code unless a number is asked for.
inline bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

/// Gives one column's cells the type that their use needs. Safe to share between threads.
class Converter {
 public:
  Converter(const FieldRequest& request, ColumnStyle style, Zone zone);

  /// A cell that cannot be converted stays as it is, and is a fault of column `index` alone.
  void convert(Column& cells, size_t index, RowFaults& faults) const;

  /// From now on `1.234` and `1,234` are refused.
  void doubt_marks() {
    style_.numbers.is_sure_of_points = style_.numbers.is_sure_of_commas = false;
  }

 private:
  void to_numbers(Column& cells, size_t index, RowFaults& faults) const;
  void to_times(Column& cells, size_t index, RowFaults& faults) const;
  void to_bools(Column& cells, size_t index, RowFaults& faults) const;
  /// False if the cell is at fault.
  bool to_number(Value& cell) const;
  std::string why_no_number(const Value& cell) const;
  RowFault fault(size_t row, size_t index, const Value& cell, std::string_view why) const;

  std::string name_;
  Need need_;
  ColumnStyle style_;
  Zone zone_;
};

}  // namespace windrow
