#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/csv_sample.h"
#include "format/csv_scan.h"
#include "table/table.h"

namespace windrow {

/// How a CSV file is written.
struct CsvDialect {
  CsvMarks marks;
  bool is_padded = false;                ///< Spaces around unquoted cells are not part of them.
  bool has_trailing_delimiters = false;  ///< A row may end in extra cells if they are empty.
  std::string header_text;               ///< If set, a record that repeats it is no row.
};

/// A CSV text split into rows and cells. Records with nothing in any cell are no rows.
class CsvRows {
 public:
  /// `text` is padded, ends with a line end, and must outlive this.
  CsvRows(std::string_view text, CsvDialect dialect);

  /// Splits off the rows, expecting `width` cells in each. Any other width is a fault, and so are
  /// bytes that are not UTF-8.
  void split(size_t width, RowFaults& faults);

  size_t count() const { return first_cells_.size(); }
  size_t line_count() const { return scan_.line_count; }
  Buffer<uint32_t> row_starts() const;

  /// One cell of every row, as text; null if it is empty or its row is at fault.
  Column column(size_t index, Arena& arena, RowFaults& faults);

  /// Needs no `split`. Blank records are left out.
  std::vector<CsvRecord> first_records(size_t most);

 private:
  /// Set on the first cell of a row that is at fault.
  static constexpr uint32_t kFaulty = uint32_t{1} << 31;

  size_t start_of(size_t cell) const { return cell == 0 ? 0 : scan_.cell_ends[cell - 1] + 1; }
  bool ends_record(size_t cell) const { return text_[scan_.cell_ends[cell]] == marks_.line_end; }
  std::string_view raw_cell(size_t cell, bool is_last) const;
  bool is_blank(size_t first_cell, size_t last_cell) const;
  bool repeats_header(size_t first_cell, size_t last_cell) const;
  bool split_evenly(size_t width);
  void split_unevenly(size_t width, RowFaults& faults);
  void find_bad_bytes(RowFaults& faults) const;
  std::string why_other_width(size_t cells) const;
  /// Takes off padding and quotes. False if there is text after the closing quote.
  bool clean(std::string_view& cell, Arena& arena) const;
  /// False if there is text after the closing quote.
  bool unquote(std::string_view& cell, Arena& arena) const;

  std::string_view text_;
  CsvDialect dialect_;
  CsvMarks marks_;
  CsvScan scan_;
  size_t width_ = 0;
  bool is_even_ = false;          ///< Every record is a whole row.
  Buffer<uint32_t> first_cells_;  ///< By row.
};

}  // namespace windrow
