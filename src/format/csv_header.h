#pragma once

#include <string>
#include <vector>

#include "format/csv_rows.h"
#include "format/record_buffer.h"

namespace windrow {

/// What the top of a CSV file says about the rest.
struct CsvHeader {
  CsvDialect dialect;
  std::vector<std::string> names;  ///< None if the file is empty.
  bool is_missing = false;         ///< The first row holds data, and the names are made up.
  bool doubts_points = false;      ///< As Reader::doubts_points.
  uint64_t line_count = 0;         ///< Of the header and all before it.

  /// The records after the header, by line, in case one of them is the true header.
  std::vector<std::pair<uint64_t, std::vector<std::string>>> next_records;
};

/// Works out what `options` leave open, tells of what it chose, and takes the header and all above
/// it off `buffer`. On a live input it waits for the first row, and only a moment for more.
CsvHeader read_csv_header(RecordBuffer& buffer, const ReadOptions& options);

}  // namespace windrow
