#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace windrow {

/// The marks that give a CSV text its structure.
struct CsvMarks {
  static constexpr char kNone = '\0';

  char delimiter = ',';
  char quote = '"';
  char line_end = '\n';  ///< A carriage return before it is part of the line end.
  char escape = kNone;   ///< Within quotes, it makes the next quote or escape literal.
  /// True unless the user has said how cells are quoted. A record that violates RFC 4180 may then
  /// be read with backslashes as escapes or, in TSV, with its quotes as literal text.
  bool guesses_quoting = true;

  bool is_quote(char c) const { return c == quote && c != kNone; }
};

/// Where the cells of a CSV text end.
struct CsvScan {
  Buffer<uint32_t> cell_ends;  ///< The delimiters and line ends that are outside quotes.
  size_t record_count = 0;     ///< The line ends among them.
  size_t line_count = 0;       ///< All line ends.
  bool has_quotes = false;
  bool has_inner_quotes = false;  ///< Some quote neither begins nor ends its cell.
  bool ends_in_quotes = false;
  bool is_ascii = true;
};

// A quote opens only at the start of a cell, or after spaces there; elsewhere, as in `5" pipe`, it
// is text. All functions use the widest vector instructions that this processor has, and read up
// to 64 bytes past `text`.

CsvScan scan_csv(std::string_view text, CsvMarks marks);

/// The length of the whole records at the start of `text`.
size_t whole_csv_records(std::string_view text, CsvMarks marks);

/// The same, but it stops before the first record that has a line end in quotes.
size_t whole_csv_lines(std::string_view text, CsvMarks marks);

/// Where the lines of `text` begin. Those that begin with a digit are left out unless
/// `with_digits`.
Buffer<uint32_t> find_line_starts(std::string_view text, char line_end, bool with_digits);

}  // namespace windrow
