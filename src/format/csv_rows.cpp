#include "format/csv_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/text.h"
#include "base/utf8.h"
#include "format/encoding.h"

namespace windrow {

namespace {

/// `before` is at the end of the cell before the first one to cut.
template <bool kEndsLine>
void cut_evenly(const char* text, const uint32_t* before, size_t width, std::span<Value> cells) {
  size_t at = 0;
  for (Value& cell : cells) {
    const size_t start = before[at] + 1;
    size_t end = before[at + 1];
    while (kEndsLine && end > start && text[end - 1] == '\r') --end;
    cell = end == start ? Value::null() : Value::of_text({text + start, end - start});
    at += width;
  }
}

}  // namespace

CsvRows::CsvRows(std::string_view text, CsvDialect dialect)
    : text_(text),
      dialect_(std::move(dialect)),
      marks_(dialect_.marks),
      scan_(scan_csv(text, marks_)) {}

void CsvRows::split(size_t width, RowFaults& faults) {
  width_ = width;
  is_even_ = split_evenly(width);
  if (!is_even_) split_unevenly(width, faults);
  if (!scan_.is_ascii && !is_valid_utf8(text_)) find_bad_bytes(faults);
}

/// Such a row keeps its cells, so that a sample still shows which column holds times.
void CsvRows::find_bad_bytes(RowFaults& faults) const {
  for (size_t row = 0; row < count(); ++row) {
    for (size_t index = 0; index < width_ && (first_cells_[row] & kFaulty) == 0; ++index) {
      const std::string_view cell = raw_cell(first_cells_[row] + index, index + 1 == width_);
      if (is_valid_utf8(cell)) continue;
      faults.push_back({row, why_badly_encoded(cell)});
      break;
    }
  }
}

void CsvRows::split_unevenly(size_t width, RowFaults& faults) {
  first_cells_.clear();
  uint32_t first = 0;
  for (uint32_t cell = 0; cell < scan_.cell_ends.size(); ++cell) {
    if (!ends_record(cell)) continue;
    const size_t cells = cell + 1 - first;
    if (!is_blank(first, cell) && !repeats_header(first, cell)) {
      const bool fits = cells == width || (cells > width && dialect_.has_trailing_delimiters &&
                                           is_blank(first + width, cell));
      if (!fits) faults.push_back({count(), why_other_width(cells)});
      first_cells_.push_back(fits ? first : first | kFaulty);
    }
    first = cell + 1;
  }
  if (scan_.ends_in_quotes) {
    faults.push_back({count(),
                      "a quote opens in this row and never closes; close it, or double it "
                      "if it is part of the text"});
    first_cells_.push_back(first | kFaulty);
  }
}

std::string CsvRows::why_other_width(size_t cells) const {
  return fmt::format(
      "the row has {}, but the table has {}; {}", count_of(cells, "cell"),
      count_of(width_, "column"),
      cells > width_
          ? fmt::format("a cell that holds {} must be in quotes", quote({&marks_.delimiter, 1}))
          : "fill it up, or if it is a note or a footer, remove it or give --on-error skip");
}

/// As where files were joined with cat, each perhaps with its byte order mark.
bool CsvRows::repeats_header(size_t first_cell, size_t last_cell) const {
  const size_t start = start_of(first_cell);
  std::string_view record = text_.substr(start, scan_.cell_ends[last_cell] - start);
  if (record.starts_with(kByteOrderMark)) record.remove_prefix(kByteOrderMark.size());
  while (record.ends_with('\r')) record.remove_suffix(1);
  return !record.empty() && record == dialect_.header_text;
}

/// The usual case, in which every record is a whole row, needs no look at each cell.
bool CsvRows::split_evenly(size_t width) {
  if (scan_.ends_in_quotes || scan_.cell_ends.size() != scan_.record_count * width) return false;
  first_cells_.resize(scan_.record_count);
  // A repeated header shows by its first bytes, or by those of a byte order mark.
  const size_t known = std::min<size_t>(dialect_.header_text.size(), 8);
  const uint64_t header = known == 0 ? 1 : load_up_to_8(dialect_.header_text.data(), known);
  const uint64_t mask = known == 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * known)) - 1;
  const uint64_t delimiter = static_cast<uint8_t>(marks_.delimiter);
  const uint64_t empty_quotes = repeat_byte(marks_.quote) & 0xFFFF;
  bool is_even = true;
  size_t start = 0;
  for (size_t row = 0, first = 0; row < count(); ++row, first += width) {
    first_cells_[row] = static_cast<uint32_t>(first);
    const size_t end = scan_.cell_ends[first + width - 1];
    is_even &= text_[end] == marks_.line_end;
    const auto word = load<uint64_t>(text_.data() + start);
    // A blank row shows by its first bytes too.
    if ((word & 0xFF) <= ' ' || (word & 0xFF) == delimiter || (word & 0xFFFF) == empty_quotes) {
      is_even &= !is_blank(first, first + width - 1);
    }
    if ((word & mask) == header || (word & 0xFFFF) == 0xBBEF) [[unlikely]] {
      is_even &= !repeats_header(first, first + width - 1);
    }
    start = end + 1;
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

Buffer<uint32_t> CsvRows::row_starts() const {
  Buffer<uint32_t> starts(count());
  std::ranges::transform(first_cells_, starts.begin(),
                         [&](uint32_t first) { return start_of(first & ~kFaulty); });
  return starts;
}

inline std::string_view CsvRows::raw_cell(size_t cell, bool is_last) const {
  const size_t start = start_of(cell);
  size_t end = scan_.cell_ends[cell];
  while (is_last && end > start && text_[end - 1] == '\r') --end;
  return {text_.data() + start, end - start};
}

Column CsvRows::column(size_t index, Arena& arena, RowFaults& faults) {
  Column cells(count());
  const bool is_last = index + 1 == width_;
  const auto cut = [&](size_t row) {
    const uint32_t first = first_cells_[row];
    const auto text = (first & kFaulty) != 0 ? "" : raw_cell(first + index, is_last);
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  };
  const size_t checked_rows = is_even_ ? std::min<size_t>(count(), 1) : count();
  for (size_t row = 0; row < checked_rows; ++row) cut(row);
  if (checked_rows < count()) {
    const auto cut_rest = is_last ? cut_evenly<true> : cut_evenly<false>;
    cut_rest(text_.data(), &scan_.cell_ends[width_ + index - 1], width_,
             std::span(cells).subspan(1));
  }
  const bool is_tidy = !dialect_.is_padded;
  if (!scan_.has_quotes && is_tidy) return cells;

  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].is_null()) continue;
    std::string_view text = cells[row].as_text();
    if (is_tidy && text[0] != marks_.quote && text[0] != ' ') continue;
    if (!(is_tidy && text[0] != ' ' ? unquote(text, arena) : clean(text, arena))) {
      faults.push_back({row, fmt::format("cell {} is {}, with text after its closing quote; "
                                         "double a quote that is part of the text",
                                         index + 1, quote(cells[row].as_text()))});
    }
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  }
  return cells;
}

bool CsvRows::clean(std::string_view& cell, Arena& arena) const {
  bool ends_well = true;
  const size_t start = cell.find_first_not_of(' ');
  if (start != std::string_view::npos && cell[start] == marks_.quote) {
    cell.remove_prefix(start);
    ends_well = unquote(cell, arena);
  } else if (dialect_.is_padded) {
    cell.remove_prefix(std::min(start, cell.size()));
    cell = cell.substr(0, cell.find_last_not_of(' ') + 1);
  }
  return ends_well;
}

bool CsvRows::unquote(std::string_view& cell, Arena& arena) const {
  const char mark = marks_.quote;
  if (cell.back() == mark && (!scan_.has_inner_quotes || cell.find(mark, 1) == cell.size() - 1)) {
    cell = {cell.data() + 1, cell.size() - 2};
    return true;
  }
  const std::span<char> plain = arena.allocate<char>(cell.size());
  size_t size = 0;
  size_t at = 1;
  for (; at < cell.size(); ++at) {
    if (cell[at] == mark) {
      ++at;
      if (at == cell.size() || cell[at] != mark) break;
    }
    plain[size++] = cell[at];
  }
  const bool ends_well = trim(cell.substr(at)).empty();
  cell = {plain.data(), size};
  return ends_well;
}

std::vector<CsvRecord> CsvRows::first_records(size_t most) {
  std::vector<CsvRecord> records;
  Arena arena;
  for (size_t first = 0, last = 0; last < scan_.cell_ends.size() && records.size() < most; ++last) {
    if (!ends_record(last)) continue;
    if (!is_blank(first, last)) {
      CsvRecord& record = records.emplace_back();
      record.start = start_of(first);
      record.end = start_of(last + 1);
      size_t spaced = 0;
      size_t bare = 0;
      for (size_t cell = first; cell <= last; ++cell) {
        std::string_view text = raw_cell(cell, cell == last);
        if (cell > first && !text.empty() && text[0] != marks_.quote)
          ++(text[0] == ' ' ? spaced : bare);
        clean(text, arena);
        record.cells.emplace_back(text);
      }
      record.is_padded = spaced > 0 && bare == 0;
    }
    first = last + 1;
  }
  return records;
}

}  // namespace windrow
