#include "io/format/csv_rows.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/option_ids.h"
#include "base/text.h"
#include "base/utf8.h"
#include "io/format/csv_quotes.h"
#include "io/format/encoding.h"

namespace windrow {

namespace {

/// `before` points at the end offset of the cell before the first one to extract.
template <bool kEndsLine>
void cut_evenly(const char* text, const uint32_t* before, size_t width, std::span<Value> cells) {
#pragma GCC unroll 4
  for (Value& cell : cells) {
    const size_t start = before[0] + size_t{1};
    size_t end = before[1];
    if (kEndsLine && text[end - 1] == '\r') [[unlikely]] {
      while (end > start && text[end - 1] == '\r') --end;
    }
    cell = Value::of_text({text + start, end - start});
    if (end == start) [[unlikely]]
      cell = Value::null();
    before += width;
  }
}

Phrase quoting_cure() {
  return Phrase(R"(if the file has no quoting, give {}, or if it writes \" for a quote, {})",
                opt::kQuote.with("none"), opt::kEscape.with_quoted("\\"));
}

}  // namespace

CsvRows::CsvRows(std::string_view text, const CsvDialect& dialect, Hints hints, RowFaults& faults)
    : text_(text),
      dialect_(dialect),
      marks_(dialect.marks),
      scan_(scan_csv(text, marks_)),
      width_(dialect.width) {
  is_even_ = !hints.has_open_quotes && split_evenly(hints.has_non_rows);
  if (!is_even_) {
    if (hints.has_open_quotes || needs_other_quoting()) split_record_by_record();
    split_unevenly(faults);
  }
  if (!scan_.is_ascii && !is_valid_utf8(text_)) find_bad_bytes(faults);
}

/// A row with invalid UTF-8 keeps its cells, so that a sample still shows which column holds times.
void CsvRows::find_bad_bytes(RowFaults& faults) const {
  for (size_t row = 0; row < count(); ++row) {
    for (size_t index = 0; index < width_; ++index) {
      if (is_valid_utf8(cell_of(row, index))) continue;
      faults.push_back({row, why_badly_encoded(cell_of(row, index))});
      break;
    }
  }
}

bool CsvRows::needs_other_quoting() const {
  if (!scan_.has_quotes || !marks_.guesses_quoting) return false;
  for (size_t first = 0, cell = 0; cell < scan_.cell_ends.size(); ++cell) {
    if (!ends_record(cell)) continue;
    const size_t start = start_of(first);
    if (cell + 1 - first != width_ &&
        may_have_other_quoting(text_.substr(start, scan_.cell_ends[cell] - start), marks_)) {
      return true;
    }
    first = cell + 1;
  }
  return scan_.ends_in_quotes;
}

void CsvRows::split_record_by_record() {
  scan_.cell_ends.clear();
  scan_.has_inner_quotes = true;
  scan_.ends_in_quotes = false;
  for (size_t start = 0; start < text_.size(); start = scan_.cell_ends.back() + 1) {
    const RecordSplit record = split_record(text_.substr(start), marks_, width_, true);
    if (record.verdict == RecordSplit::Verdict::kStray) {
      stray_cells_.push_back(static_cast<uint32_t>(scan_.cell_ends.size()));
    }
    for (const uint32_t end : record.cell_ends) scan_.cell_ends.push_back(start + end);
  }
}

void CsvRows::split_unevenly(RowFaults& faults) {
  using enum CsvNonRows::Kind;
  row_starts_.clear();
  const auto add_row = [&](uint32_t first, size_t cells) {
    row_starts_.push_back(start_of(first & ~kFaulty));
    first_cells_.push_back(first);
    if (dialect_.least_width < width_) row_widths_.push_back(static_cast<uint32_t>(cells));
  };
  uint32_t next = 0;
  for (uint32_t cell = 0; cell < scan_.cell_ends.size(); ++cell) {
    if (!ends_record(cell)) continue;
    const uint32_t first = std::exchange(next, cell + 1);
    const size_t cells = next - first;
    const bool is_stray = std::ranges::binary_search(stray_cells_, first);
    const bool fits = !is_stray && (cells <= width_ ? cells >= dialect_.least_width
                                                    : dialect_.has_trailing_delimiters &&
                                                          is_blank(first + width_, cell));
    const size_t start = start_of(first);
    const bool is_suspect =
        dialect_.non_rows.may_match(&text_[start], scan_.cell_ends[first] - start);
    const CsvNonRows::Kind kind = is_suspect ? kind_of(first, cell, fits) : kRow;

    has_total_ |= kind == kTotal;
    if (kind != kRow) continue;
    if (is_stray) {
      faults.push_back({count(), Phrase("a quote opens in this row and does not close in it; "
                                        "if the lines after it are part of that cell, give "
                                        "{}; {}",
                                        opt::kQuote.with_quoted("\""), quoting_cure())});
    } else if (!fits) {
      faults.push_back({count(), why_other_width(first, cell)});
    }
    add_row(fits ? first : first | kFaulty, cells);
  }
  if (scan_.ends_in_quotes) {
    faults.push_back({count(),
                      "a quote opens in this row and never closes; close it, or double it "
                      "if it is part of the text"});
    add_row(next | kFaulty, 0);
  }
}

Phrase CsvRows::why_other_width(size_t first_cell, size_t last_cell) const {
  const size_t cells = last_cell + 1 - first_cell;
  const size_t start = start_of(first_cell);
  const std::string_view record = text_.substr(start, scan_.cell_ends[last_cell] - start);
  Phrase cure = cells > width_ ? Phrase(
                                     "a cell that holds {} must be in quotes; if the header lacks "
                                     "a name, as over row names, give {} and all names with {}",
                                     quote({&marks_.delimiter, 1}), opt::kHeader, opt::kColumns)
                               : Phrase(
                                     "if empty last cells are left out, give {}; if it is a note "
                                     "or a footer, remove it or give {}",
                                     opt::kNullPadding, opt::kOnError.with("skip"));
  if (marks_.guesses_quoting &&
      (may_have_other_quoting(record, marks_) || std::ranges::count(record, '"') % 2 != 0)) {
    cure = quoting_cure();
  }
  return Phrase("the row has {}, but the table has {}; {}", count_of(cells, "cell"),
                count_of(width_, "column"), cure);
}

CsvNonRows::Kind CsvRows::kind_of(size_t first_cell, size_t last_cell, bool fits) {
  std::vector<std::string> cells;
  Arena arena;
  for (size_t cell = first_cell; cell <= last_cell; ++cell) {
    std::string_view text = raw_cell(cell, cell == last_cell);
    if (cell == first_cell && text.starts_with(kByteOrderMark)) {
      text.remove_prefix(kByteOrderMark.size());
      has_marks_ = true;
    }
    if (!text.empty() && (text[0] == ' ' || text[0] == marks_.quote)) {
      clean_cell(text, marks_, true, arena);
    }
    if (cells.empty()) {
      if (trim(text).empty()) continue;
      if (!dialect_.non_rows.may_begin_with(text)) return CsvNonRows::Kind::kRow;
      cells.resize(cell - first_cell);
    }
    cells.emplace_back(text);
  }
  return cells.empty() ? CsvNonRows::Kind::kSkipped : dialect_.non_rows.kind_of(cells, fits);
}

/// The usual case, in which every record is a whole row, needs no look at each cell.
bool CsvRows::split_evenly(bool has_non_rows) {
  const size_t width = width_;
  if (scan_.ends_in_quotes || scan_.cell_ends.size() != scan_.record_count * width) return false;
  row_starts_.resize(scan_.record_count);
  const CsvNonRows& non_rows = dialect_.non_rows;
  const char* text = text_.data();
  const char line_end = marks_.line_end;
  const uint32_t* ends = scan_.cell_ends.data();
  bool is_even = true;
  uint32_t start = 0;
  for (uint32_t& row_start : row_starts_) {
    row_start = start;
    is_even &= text[ends[width - 1]] == line_end;
    if (has_non_rows && non_rows.may_match(text + start, ends[0] - start)) [[unlikely]] {
      const size_t first = ends - scan_.cell_ends.data();
      is_even &= kind_of(first, first + width - 1, true) == CsvNonRows::Kind::kRow;
    }
    start = ends[width - 1] + 1;
    ends += width;
  }
  return is_even;
}

bool CsvRows::is_blank(size_t first_cell, size_t last_cell) const {
  for (size_t cell = first_cell; cell <= last_cell; ++cell) {
    const std::string_view text = raw_cell(cell, cell == last_cell);
    const bool is_empty_quotes = text.size() == 2 && text[0] == marks_.quote && text[1] == text[0];
    if (!is_empty_quotes && text.find_first_not_of(" \t\r\n") != std::string_view::npos)
      return false;
  }
  return true;
}

inline std::string_view CsvRows::raw_cell(size_t cell, bool is_last) const {
  const size_t start = start_of(cell);
  size_t end = scan_.cell_ends[cell];
  while (is_last && end > start && text_[end - 1] == '\r') --end;
  return {text_.data() + start, end - start};
}

inline std::string_view CsvRows::cell_of(size_t row, size_t index) const {
  const uint32_t first = is_even_ ? row * width_ : first_cells_[row];
  const size_t width = row_widths_.empty() ? width_ : std::min<size_t>(row_widths_[row], width_);
  return (first & kFaulty) != 0 || index >= width ? ""
                                                  : raw_cell(first + index, index + 1 == width);
}

Column CsvRows::column(size_t index, Arena& arena, RowFaults& faults) {
  Column cells(count());
  const bool is_last = index + 1 == width_;
  const auto cut = [&](size_t row) {
    const std::string_view text = cell_of(row, index);
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  };
  const size_t checked_rows = is_even_ ? std::min<size_t>(count(), 1) : count();
  for (size_t row = 0; row < checked_rows; ++row) cut(row);
  if (checked_rows < count()) {
    const auto cut_rest = is_last ? cut_evenly<true> : cut_evenly<false>;
    cut_rest(text_.data(), &scan_.cell_ends[width_ + index - 1], width_,
             std::span(cells).subspan(1));
  }
  for (size_t row = 0; has_marks_ && index == 0 && row < count(); ++row) {
    if (!cell_of(row, 0).starts_with(kByteOrderMark)) continue;
    const std::string_view text = cell_of(row, 0).substr(kByteOrderMark.size());
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  }
  const bool is_tidy = !dialect_.is_padded;
  if (!scan_.has_quotes && is_tidy) return cells;

  const bool is_standard = marks_.quote != CsvMarks::kNone && marks_.escape == CsvMarks::kNone;
  const auto is_plainly_quoted = [&, mark = marks_.quote](std::string_view cell) {
    return is_standard && cell[0] == mark && cell.back() == mark &&
           (!scan_.has_inner_quotes || cell.find(mark, 1) == cell.size() - 1);
  };
  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].is_null()) continue;
    std::string_view text = cells[row].as_text();
    if (is_tidy && text[0] != marks_.quote && text[0] != ' ') continue;
    if (is_plainly_quoted(text)) {
      text = {text.data() + 1, text.size() - 2};
    } else if (!clean_cell(text, marks_, !is_tidy, arena)) {
      faults.push_back({row, Phrase("cell {} is {}, with text after its closing quote; double "
                                    "a quote that is part of the text; {}",
                                    index + 1, quote(text), quoting_cure())});
    }
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  }
  return cells;
}

}  // namespace windrow
