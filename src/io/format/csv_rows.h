#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/format/csv_non_rows.h"
#include "io/format/csv_scan.h"
#include "table/table.h"

namespace windrow {

/// How a CSV file is written.
struct CsvDialect {
  CsvMarks marks;
  size_t width = 0;
  size_t least_width = 0;                ///< A row may leave out the cells after this many.
  bool is_padded = false;                ///< Spaces around unquoted cells are not part of them.
  bool has_trailing_delimiters = false;  ///< A row may end in extra cells if they are empty.
  CsvNonRows non_rows;
};

/// A CSV text split into rows and cells. Records whose cells are all empty are skipped.
class CsvRows {
 public:
  /// What the reader learned about a text while looking for the end of its last record.
  struct Hints {
    bool has_open_quotes = false;  ///< True if a record ends with its line, within quotes.
    bool has_non_rows = true;      ///< False if every record is sure to be a row.
  };

  /// `text` is padded and ends with a line end. It and `dialect` must outlive this. A row of
  /// another width is a fault, and so are bytes that are not UTF-8.
  CsvRows(std::string_view text, const CsvDialect& dialect, Hints hints, RowFaults& faults);

  /// True if a total was left out.
  bool has_total() const { return has_total_; }
  size_t count() const { return row_starts_.size(); }
  size_t line_count() const { return scan_.line_count; }
  /// Where each row begins in the text. Call it last.
  Buffer<uint32_t> take_row_starts() { return std::move(row_starts_); }

  /// Returns one cell of every row, as text. It is null if it is empty or its row is bad.
  Column column(size_t index, Arena& arena, RowFaults& faults);

 private:
  /// This bit is set in `first_cells_` for a bad row.
  static constexpr uint32_t kFaulty = uint32_t{1} << 31;

  size_t start_of(size_t cell) const { return cell == 0 ? 0 : scan_.cell_ends[cell - 1] + 1; }
  bool ends_record(size_t cell) const { return text_[scan_.cell_ends[cell]] == marks_.line_end; }
  std::string_view raw_cell(size_t cell, bool is_last) const;
  bool is_blank(size_t first_cell, size_t last_cell) const;
  /// Returns an empty cell if the row is short or bad.
  std::string_view cell_of(size_t row, size_t index) const;
  /// `fits` says that the record is as wide as a row.
  CsvNonRows::Kind kind_of(size_t first_cell, size_t last_cell, bool fits);
  bool split_evenly(bool has_non_rows);
  bool needs_other_quoting() const;
  void split_record_by_record();
  void split_unevenly(RowFaults& faults);
  void find_bad_bytes(RowFaults& faults) const;
  Phrase why_other_width(size_t first_cell, size_t last_cell) const;

  std::string_view text_;
  const CsvDialect& dialect_;
  CsvMarks marks_;
  CsvScan scan_;
  size_t width_;
  bool is_even_ = false;  ///< Every record is a whole row.
  bool has_total_ = false;
  bool has_marks_ = false;  ///< True if a record begins with a byte order mark.
  Buffer<uint32_t> row_starts_;
  Buffer<uint32_t> first_cells_;  ///< The index of each row's first cell, unless the split is even.
  /// Each row's width, if rows may be short and the split is uneven.
  std::vector<uint32_t> row_widths_;
  std::vector<uint32_t> stray_cells_;  ///< The first cells of the records that have a stray quote.
};

}  // namespace windrow
