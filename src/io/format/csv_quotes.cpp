#include "io/format/csv_quotes.h"

#include <algorithm>

#include "base/text.h"
#include "io/format/csv_sample.h"

namespace windrow {
namespace {

/// This many consecutive row-like lines are never taken for the text of one cell, whatever follows.
constexpr size_t kRowsThatProveAStrayQuote = 1000;

bool may_have_backslashes(std::string_view text, CsvMarks marks) {
  return marks.guesses_quoting && text.find("\\\"") != std::string_view::npos;
}

/// Most programs write TSV with no quoting, but spreadsheets quote it as they do CSV.
bool may_lack_quoting(CsvMarks marks) { return marks.guesses_quoting && marks.delimiter == '\t'; }

/// Follows the cells of one record, by the same rules as `scan_csv`.
struct CellWalk {
  enum class Place { kCellStart, kPlainText, kInQuotes, kAtQuote, kAfterQuotes };

  /// Takes in the line from `start` to its line end at `end`.
  CellWalk& take(size_t start, size_t end) {
    for (size_t at = start; at < end; ++at) {
      const char c = text[at];
      if (place == Place::kInQuotes && marks.escape == CsvMarks::kNone) {
        at = text.substr(0, end).find(marks.quote, at);
        if (at == std::string_view::npos) break;
        place = Place::kAtQuote;
      } else if (place == Place::kInQuotes) {
        if (c == marks.escape) ++at;
        if (c == marks.quote) place = Place::kAtQuote;
      } else if (c == marks.delimiter) {
        ends.push_back(static_cast<uint32_t>(at));
        place = Place::kCellStart;
      } else if (marks.is_quote(c) && (place == Place::kCellStart || place == Place::kAtQuote)) {
        place = Place::kInQuotes;
        filled_cells = ends.size() + 1;
      } else if (c == ' ' || c == '\r' || c == '\t') {
        if (place == Place::kAtQuote) place = Place::kAfterQuotes;
        if (place == Place::kCellStart && c != ' ') place = Place::kPlainText;
      } else {
        has_text_after_quotes |= place == Place::kAtQuote || place == Place::kAfterQuotes;
        place = Place::kPlainText;
        filled_cells = ends.size() + 1;
      }
    }
    if (!is_in_quotes()) ends.push_back(static_cast<uint32_t>(end));
    return *this;
  }

  bool is_in_quotes() const { return place == Place::kInQuotes; }
  bool fits(size_t width) const {
    return !is_in_quotes() && ends.size() >= width && filled_cells <= width;
  }

  /// What the cell holds. The record begins at `start`.
  CellKind kind_of(size_t cell, size_t start) const {
    if (cell > 0) start = ends[cell - 1] + 1;
    std::string_view bare = trim(text.substr(start, ends[cell] - start));
    if (bare.size() > 1 && bare[0] == '"' && bare.back() == '"') {
      bare = bare.substr(1, bare.size() - 2);
    }
    return cell_kind(bare);
  }

  std::string_view text;
  CsvMarks marks;
  Place place = Place::kCellStart;
  std::vector<uint32_t> ends;
  size_t filled_cells = 0;  ///< The number of cells up to the last non-empty one.
  bool has_text_after_quotes = false;
};

CellWalk walk_without_quoting(std::string_view text, CsvMarks marks, size_t start, size_t end) {
  marks.quote = CsvMarks::kNone;
  return std::move(CellWalk{text, marks}.take(start, end));
}

/// Returns what the line at `start` has in the same columns as the first line: times, numbers or
/// neither (kNull).
CellKind shared_kind(const CellWalk& first, const CellWalk& line, size_t start, size_t width) {
  if (width < 2 || first.ends.size() < width) return CellKind::kNull;
  bool shares_time = false;
  bool shares_number = false;
  bool is_alike = true;
  for (size_t cell = 0; cell < width; ++cell) {
    const CellKind above = first.kind_of(cell, 0);
    const CellKind kind = line.kind_of(cell, start);
    shares_time |= kind == above && kind == CellKind::kTime;
    shares_number |= kind == above && kind == CellKind::kNumber;
    is_alike &= kind == above || kind == CellKind::kNull || above == CellKind::kNull;
  }
  if (shares_time) return CellKind::kTime;
  return shares_number && is_alike ? CellKind::kNumber : CellKind::kNull;
}

/// Continues a record whose first line ends within quotes. The quote is stray if it swallows lines
/// that resemble that first line and closes in one of them, or if it swallows lines as wide as the
/// table and the record ends up malformed.
RecordSplit::Verdict follow_open_quote(CellWalk& record, const CellWalk& first, size_t width,
                                       bool is_all) {
  using enum RecordSplit::Verdict;
  const std::string_view text = record.text;
  const CsvMarks marks = record.marks;
  size_t lines = 0;
  size_t wide_lines = 0;
  size_t rows = 0;
  size_t rows_in_a_row = 0;
  bool was_wide = false;
  for (size_t start = first.ends.back() + 1, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(marks.line_end, start), text.size());
    if (end == text.size() && !is_all) break;
    record.take(start, end);
    const std::string_view line = text.substr(start, end - start);
    if (trim(line).empty()) continue;
    ++lines;
    was_wide = static_cast<size_t>(std::ranges::count(line, marks.delimiter)) + 1 >= width;
    CellKind shared = CellKind::kNull;
    if (was_wide) {
      CellWalk alone = std::move(CellWalk{text, marks}.take(start, end));
      if (!alone.fits(width)) alone = walk_without_quoting(text, marks, start, end);
      was_wide = alone.fits(width);
      if (was_wide) shared = shared_kind(first, alone, start, width);
    }
    const bool is_row = shared != CellKind::kNull;
    wide_lines += was_wide ? 1 : 0;
    rows += is_row ? 1 : 0;
    rows_in_a_row = is_row ? rows_in_a_row + 1 : 0;
    if (rows_in_a_row == kRowsThatProveAStrayQuote) return kStray;
    if (record.has_text_after_quotes && wide_lines > 0) return kStray;
    if (record.is_in_quotes()) continue;
    // In CSV, which has quoting, one line with a number is too little to doubt a valid record.
    const bool is_sure = rows > 1 || shared == CellKind::kTime || may_lack_quoting(marks);
    const bool swallows_rows = marks.guesses_quoting && is_row && is_sure && 2 * rows >= lines;
    if (record.fits(width) ? swallows_rows : wide_lines > 0) return kStray;
    return end < text.size() ? kAsScanned : kUnknown;
  }
  if (is_all) return kStray;
  return was_wide || 2 * wide_lines > lines ? kLikelyStray : kUnknown;
}

bool unquote_with(char escape, std::string_view& cell, Arena& arena) {
  const char mark = cell[0];
  const std::span<char> plain = arena.allocate<char>(cell.size());
  size_t size = 0;
  for (size_t at = 1; at < cell.size(); ++at) {
    const bool has_next = at + 1 < cell.size();
    const bool escapes = cell[at] == escape && escape != CsvMarks::kNone && has_next &&
                         (cell[at + 1] == mark || cell[at + 1] == escape);
    if (escapes || (cell[at] == mark && has_next && cell[at + 1] == mark)) {
      ++at;
    } else if (cell[at] == mark) {
      if (!trim(cell.substr(at + 1)).empty()) return false;
      cell = {plain.data(), size};
      return true;
    }
    plain[size++] = cell[at];
  }
  return false;
}

}  // namespace

RecordSplit split_record(std::string_view text, CsvMarks marks, size_t width, bool is_all) {
  using enum RecordSplit::Verdict;
  const size_t line_end = text.find(marks.line_end);
  CellWalk record{text, marks};
  record.ends.reserve(width);
  if (record.take(0, line_end).fits(width)) return {kAsScanned, std::move(record.ends)};

  if (may_have_backslashes(text.substr(0, line_end), marks)) {
    CellWalk escaped{text, marks};
    escaped.marks.escape = '\\';
    if (escaped.take(0, line_end).fits(width) && !escaped.has_text_after_quotes) {
      return {kOtherQuoting, std::move(escaped.ends)};
    }
  }
  CellWalk plain = walk_without_quoting(text, marks, 0, line_end);
  const bool is_plain = may_lack_quoting(marks) && plain.fits(width);
  RecordSplit::Verdict verdict = is_plain ? kOtherQuoting : kAsScanned;
  if (record.is_in_quotes()) verdict = follow_open_quote(record, plain, width, is_all);
  if (verdict == kStray && is_plain) verdict = kOtherQuoting;
  return {verdict, std::move(verdict == kAsScanned ? record.ends : plain.ends)};
}

bool may_have_other_quoting(std::string_view record, CsvMarks marks) {
  return may_lack_quoting(marks) ? record.find('"') != std::string_view::npos
                                 : may_have_backslashes(record, marks);
}

bool clean_cell(std::string_view& cell, CsvMarks marks, bool is_padded, Arena& arena) {
  std::string_view bare = cell.substr(std::min(cell.find_first_not_of(' '), cell.size()));
  if (!bare.empty() && marks.is_quote(bare[0])) {
    if (unquote_with(marks.escape, bare, arena) ||
        (may_have_backslashes(bare, marks) && unquote_with('\\', bare, arena))) {
      cell = bare;
      return true;
    }
    if (!may_lack_quoting(marks)) return false;
  }
  if (is_padded) cell = bare.substr(0, bare.find_last_not_of(' ') + 1);
  return true;
}

}  // namespace windrow
