#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/csv_scan.h"
#include "format/record_buffer.h"

namespace windrow {

/// What the top of a CSV file says about the rest.
struct CsvHeader {
  CsvMarks marks;
  std::vector<std::string> names;  ///< None if the file is empty.
  uint64_t line_count = 0;         ///< Of the header and all before it.
};

/// Works out the file's marks and takes the header off `buffer`.
CsvHeader read_csv_header(RecordBuffer& buffer, std::optional<char> delimiter);

}  // namespace windrow
