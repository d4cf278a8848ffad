#include "format/stray_quotes.h"

#include <algorithm>

#include "format/record_buffer.h"

namespace windrow {
namespace {

/// This many lines in a row, each as wide as the table, are not taken for the text of one cell.
constexpr size_t kRowsThatProveAStrayQuote = 16;

/// Follows the cells of one record, by the same rules as `scan_csv`.
struct CellWalk {
  enum class Place { kCellStart, kPlainText, kInQuotes, kAtQuote, kAfterQuotes };

  /// Takes in one line, without its line end.
  void take(std::string_view line, CsvMarks marks) {
    for (const char c : line) {
      if (place == Place::kInQuotes) {
        if (c == marks.quote) place = Place::kAtQuote;
      } else if (c == marks.delimiter) {
        ++cells;
        place = Place::kCellStart;
      } else if (c == marks.quote && (place == Place::kCellStart || place == Place::kAtQuote)) {
        place = Place::kInQuotes;
        filled_cells = cells;
      } else if (c == ' ' || c == '\r' || c == '\t') {
        if (place == Place::kAtQuote) place = Place::kAfterQuotes;
        if (place == Place::kCellStart && c != ' ') place = Place::kPlainText;
      } else {
        has_text_after_quotes |= place == Place::kAtQuote || place == Place::kAfterQuotes;
        place = Place::kPlainText;
        filled_cells = cells;
      }
    }
  }

  bool is_in_quotes() const { return place == Place::kInQuotes; }
  bool fits(size_t width) const { return cells >= width && filled_cells <= width; }

  Place place = Place::kCellStart;
  size_t cells = 1;
  size_t filled_cells = 0;  ///< Up to the last cell that is not empty.
  bool has_text_after_quotes = false;
};

}  // namespace

OpenQuote judge_open_quote(std::string_view text, CsvMarks marks, size_t width, bool is_all) {
  using enum OpenQuote::Verdict;
  const size_t first_size = text.find(marks.line_end) + 1;
  const OpenQuote stray{kStray, first_size};
  CellWalk record;
  record.take(text.substr(0, first_size - 1), marks);
  size_t lines = 0;
  size_t rows = 0;
  size_t rows_in_a_row = 0;
  for (size_t start = first_size; start < text.size();) {
    const size_t end = std::min(text.find(marks.line_end, start), text.size());
    if (end == text.size() && !is_all) break;
    const std::string_view line = text.substr(start, end - start);
    start = end + 1;
    record.take(line, marks);
    if (record.has_text_after_quotes) return stray;
    if (!record.is_in_quotes()) {
      if (!record.fits(width)) return stray;
      return end < text.size() ? OpenQuote{kCell, start} : OpenQuote{kUnknown};
    }
    CellWalk alone;
    alone.take(line, marks);
    ++lines;
    rows += alone.fits(width) ? 1 : 0;
    rows_in_a_row = alone.fits(width) ? rows_in_a_row + 1 : 0;
    if (width > 1 && rows_in_a_row == kRowsThatProveAStrayQuote) return stray;
  }
  if (is_all) return stray;
  return {rows_in_a_row > 0 || 2 * rows > lines ? kLikelyStray : kUnknown};
}

std::string without_unclosed_quotes(std::string text, CsvMarks marks) {
  const size_t start = whole_csv_records(PaddedText(text).view(), marks);
  const auto rest = text.begin() + static_cast<ptrdiff_t>(start);
  if (std::count(rest, text.end(), marks.line_end) >= 2)
    std::replace(rest, std::find(rest, text.end(), marks.line_end), marks.quote, ' ');
  return text;
}

}  // namespace windrow
