#include "format/csv_header.h"

#include <algorithm>

#include "format/csv_rows.h"

namespace windrow {

CsvHeader read_csv_header(RecordBuffer& buffer, std::optional<char> delimiter) {
  CsvHeader header;
  const std::string_view head = buffer.head();
  const size_t blank = std::min(head.find_first_not_of("\r\n"), head.size());
  header.line_count = std::count(head.begin(), head.begin() + blank, '\n');
  if (blank == head.size()) return header;
  const std::string_view first_line = head.substr(blank, head.find('\n', blank) - blank);
  const bool has_tabs = std::ranges::count(first_line, '\t') > std::ranges::count(first_line, ',');
  header.marks.delimiter = delimiter.value_or(has_tabs ? '\t' : ',');
  buffer.skip(blank);

  size_t length = 0;
  for (bool has_more = true; header.names.empty(); has_more = buffer.extend_head()) {
    const PaddedText text(std::string(buffer.head()) + (has_more ? "" : "\n"));
    header.names = CsvRows(text.view(), header.marks).first_record(length);
    if (!header.names.empty()) break;
    if (!has_more) throw RunError("a quote opens in the header and never closes");
  }
  length = std::min(length, buffer.head().size());
  header.line_count += std::ranges::count(buffer.head().substr(0, length), '\n');
  buffer.skip(length);
  return header;
}

}  // namespace windrow
