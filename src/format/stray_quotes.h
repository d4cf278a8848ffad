#pragma once

#include <string>

#include "format/csv_scan.h"

namespace windrow {

/// What a quote is that is still open at the end of a record's first line.
struct OpenQuote {
  enum class Verdict {
    kCell,         ///< It opens a cell of several lines, in a record that is whole.
    kStray,        ///< It is a mistake, and the next line is another record.
    kLikelyStray,  ///< It has not closed yet, and the lines after it look like rows.
    kUnknown,      ///< It has not closed yet.
  };

  Verdict verdict;
  size_t record_size = 0;  ///< With its line end. Set for the first two verdicts.
};

/// Judges the record at the start of `text`, in a table of `width` columns. A quote is stray if the
/// record that it makes is malformed, or swallows many lines that are all as wide as the table.
/// `is_all` says that no more text will come.
OpenQuote judge_open_quote(std::string_view text, CsvMarks marks, size_t width, bool is_all);

/// For a sample of a table's first lines: the same text with spaces in place of the quotes that
/// are still open two line ends later, at its end.
std::string without_unclosed_quotes(std::string text, CsvMarks marks);

}  // namespace windrow
