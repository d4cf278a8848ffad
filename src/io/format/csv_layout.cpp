#include "io/format/csv_layout.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "base/utf8.h"
#include "io/format/csv_quotes.h"
#include "io/format/encoding.h"
#include "io/format/record_buffer.h"

namespace windrow {
namespace {

/// The cells of a padded record, which may begin with a byte order mark.
std::vector<std::string> header_cells(std::string_view record, CsvMarks marks) {
  if (record.starts_with(kByteOrderMark)) record.remove_prefix(kByteOrderMark.size());
  return record_of(record, 0, split_record(record, marks, 0, true), marks).cells;
}

/// The size of the first cell of a padded line, capped at 8.
size_t first_cell_size(const char* line, CsvMarks marks) {
  const auto word = load<uint64_t>(line);
  const uint64_t ends = zero_bytes(word ^ repeat_byte(marks.delimiter)) |
                        zero_bytes(word ^ repeat_byte(marks.line_end));
  return std::countr_zero(ends) / 8;
}

/// Tests only the first non-empty cell, so that most lines need not be split into cells.
bool may_begin_header(std::string_view text, const CsvDialect& dialect) {
  const CsvMarks marks = dialect.marks;
  const char ends[] = {marks.delimiter, marks.line_end};
  while (text[0] == marks.delimiter) text.remove_prefix(1);
  const std::string_view cell = trim(text.substr(0, text.find_first_of(ends, 0, 2)));
  return cell.empty() || marks.is_quote(cell[0]) || text.starts_with(kByteOrderMark) ||
         dialect.non_rows.may_begin_with(cell);
}

}  // namespace

CsvLayout layout_under(std::string_view header, const CsvDialect& first) {
  const PaddedText record(header);
  const std::vector<std::string> cells = header_cells(record.view(), first.marks);
  if (first.non_rows.is_first_header(cells)) return {first};

  // Row names stand before the columns that a header names.
  const std::vector<std::string>& names = first.non_rows.header().names();
  const size_t unnamed = first.width - std::min(first.width, names.size());
  CsvLayout layout{first, std::string(header), std::vector<std::optional<size_t>>(first.width)};
  for (size_t column = 0; column < unnamed; ++column) layout.places[column] = column;
  size_t width = 0;
  for (size_t place = 0; place < cells.size(); ++place) {
    const auto alike = first.non_rows.header().find_alike(cells[place]);
    const auto is_free = [&](size_t name) {
      return unnamed + name < first.width && !layout.places[unnamed + name];
    };
    // Of `v` and `V`, each takes its own column.
    auto name = std::ranges::find_if(
        alike, [&](size_t one) { return is_free(one) && names[one] == cells[place]; });
    if (name == alike.end()) name = std::ranges::find_if(alike, is_free);
    if (name != alike.end()) {
      layout.places[unnamed + *name] = unnamed + place;
    } else if (trim(cells[place]).empty()) {
      continue;
    } else {
      layout.new_names.emplace_back(trim(cells[place]));
      layout.new_places.push_back(unnamed + place);
    }
    width = unnamed + place + 1;
  }
  CsvDialect& dialect = layout.dialect;
  dialect.has_trailing_delimiters |= width < unnamed + cells.size();
  dialect.width = std::max<size_t>(width, 1);
  dialect.least_width =
      first.least_width < first.width ? std::min(first.least_width, dialect.width) : dialect.width;
  dialect.non_rows.move_columns(layout.places, dialect.width);
  return layout;
}

NextHeader find_next_header(std::string_view text, size_t size, const CsvLayout& layout,
                            bool is_all) {
  const CsvDialect& dialect = layout.dialect;
  const CsvNonRows& non_rows = dialect.non_rows;
  const CsvMarks marks = dialect.marks;
  const auto record_size = [&](size_t start) {
    return split_record(text.substr(start), marks, dialect.width, is_all).cell_ends.back() + 1;
  };
  NextHeader found;
  size_t start = 0;  // A record is known to begin here.
  for (const size_t line :
       find_line_starts(text.substr(0, size), marks.line_end, non_rows.may_begin_with_digit())) {
    if (!non_rows.may_match(&text[line], first_cell_size(&text[line], marks))) continue;
    found.has_non_rows = true;
    if (line < start || !may_begin_header(text.substr(line), dialect)) continue;
    start += whole_csv_lines(text.substr(start, line - start), marks);
    while (start < line) start += record_size(start);
    if (start > line) continue;  // The line lies within a quoted cell.

    start += record_size(line);
    const std::string_view record = text.substr(line, start - line);
    const std::vector<std::string> cells = header_cells(record, marks);
    if (start > size || !non_rows.is_header(cells)) continue;
    if (layout.header.empty() ? non_rows.is_first_header(cells) : record == layout.header) continue;
    found.record = record;
    break;
  }
  return found;
}

}  // namespace windrow
