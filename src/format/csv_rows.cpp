#include "format/csv_rows.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace windrow {

CsvRows::CsvRows(std::string_view text, CsvMarks marks)
    : text_(text), marks_(marks), scan_(scan_csv(text, marks)) {}

void CsvRows::split(size_t width, RowFaults& faults) {
  width_ = width;
  if (split_evenly(width)) return;
  first_cells_.clear();
  uint32_t first = 0;
  for (uint32_t cell = 0; cell < scan_.cell_ends.size(); ++cell) {
    if (!ends_record(cell)) continue;
    const size_t cells = cell + 1 - first;
    if (!is_blank(first, cell)) {
      if (cells != width) {
        faults.push_back(
            {count(), fmt::format("the row has {}, but the header has {}; a cell that holds {} "
                                  "must be in quotes",
                                  count_of(cells, "cell"), width, quote({&marks_.delimiter, 1}))});
      }
      first_cells_.push_back(cells == width ? first : first | kFaulty);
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

/// The usual case, in which every record is a whole row, needs no look at each cell.
bool CsvRows::split_evenly(size_t width) {
  if (scan_.ends_in_quotes || scan_.cell_ends.size() != scan_.record_count * width) return false;
  first_cells_.resize(scan_.record_count);
  bool is_even = true;
  size_t start = 0;
  for (size_t row = 0, first = 0; row < count(); ++row, first += width) {
    first_cells_[row] = static_cast<uint32_t>(first);
    const size_t end = scan_.cell_ends[first + width - 1];
    is_even &= text_[end] == marks_.line_end;
    // Only a short row can be blank, unless it is padded with many spaces.
    if (end - start <= 3 * width) is_even &= !is_blank(first, first + width - 1);
    start = end + 1;
  }
  return is_even;
}

bool CsvRows::is_blank(size_t first_cell, size_t last_cell) const {
  if (scan_.cell_ends[last_cell] - start_of(first_cell) >
      3 * std::max(width_, last_cell - first_cell + 1)) {
    return false;
  }
  for (size_t cell = first_cell; cell <= last_cell; ++cell) {
    const std::string_view text = raw_cell(cell, cell == last_cell);
    const bool is_empty_quotes = text.size() == 2 && text[0] == marks_.quote && text[1] == text[0];
    if (!is_empty_quotes && text.find_first_not_of(" \t") != std::string_view::npos) return false;
  }
  return true;
}

Buffer<uint32_t> CsvRows::row_starts() const {
  Buffer<uint32_t> starts(count());
  for (size_t row = 0; row < count(); ++row) {
    starts[row] = static_cast<uint32_t>(start_of(first_cells_[row] & ~kFaulty));
  }
  return starts;
}

inline std::string_view CsvRows::raw_cell(size_t cell, bool is_last) const {
  const size_t start = start_of(cell);
  size_t end = scan_.cell_ends[cell];
  if (is_last && end > start && text_[end - 1] == '\r') --end;
  return {text_.data() + start, end - start};
}

Column CsvRows::column(size_t index, Arena& arena, RowFaults& faults) const {
  Column cells(count());
  const bool is_last = index + 1 == width_;
  for (size_t row = 0; row < cells.size(); ++row) {
    const uint32_t first = first_cells_[row];
    const auto text = (first & kFaulty) != 0 ? "" : raw_cell(first + index, is_last);
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  }
  if (!scan_.has_quotes && scan_.is_ascii) return cells;

  const bool is_utf8 = scan_.is_ascii || simdjson::validate_utf8(text_);
  for (size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].is_null()) continue;
    std::string_view text = cells[row].as_text();
    if (text[0] == marks_.quote && !unquote(text, arena)) {
      faults.push_back({row, fmt::format("cell {} is {}, with text after its closing quote; "
                                         "double a quote that is part of the text",
                                         index + 1, quote(cells[row].as_text()))});
    }
    if (!is_utf8 && !simdjson::validate_utf8(text)) {
      faults.push_back(
          {row, fmt::format("cell {} is not UTF-8; save the file as UTF-8", index + 1)});
    }
    cells[row] = text.empty() ? Value::null() : Value::of_text(text);
  }
  return cells;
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
    if (cell[at] == mark && (++at == cell.size() || cell[at] != mark)) break;
    plain[size++] = cell[at];
  }
  const bool ends_well = trim(cell.substr(at)).empty();
  cell = {plain.data(), size};
  return ends_well;
}

std::vector<std::string> CsvRows::first_record(size_t& length) const {
  std::vector<std::string> cells;
  Arena arena;
  for (size_t cell = 0; cell < scan_.cell_ends.size(); ++cell) {
    std::string_view text = raw_cell(cell, ends_record(cell));
    if (text.starts_with(marks_.quote)) unquote(text, arena);
    cells.emplace_back(text);
    length = scan_.cell_ends[cell] + 1;
    if (ends_record(cell)) return cells;
  }
  return {};
}

}  // namespace windrow
