#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/format/csv_rows.h"

namespace windrow {

/// How the rows under one header are laid out. Concatenated files may have several headers, with
/// the columns in any order.
struct CsvLayout {
  CsvDialect dialect;
  std::string header;  ///< The header's text. Empty if it is the same as the file's first.
  /// For each column of the first header, its index under this one. Empty for the first header.
  std::vector<std::optional<size_t>> places;
  std::vector<std::string> new_names;  ///< The names that the first header lacks.
  std::vector<size_t> new_places;      ///< The index of each of those under this header.

  std::optional<size_t> place_of(size_t column) const {
    return places.empty() ? column : places[column];
  }
};

/// The layout under `header`, which is a whole record of the file that began with `first`.
CsvLayout layout_under(std::string_view header, const CsvDialect& first);

/// The result of searching some records for a header.
struct NextHeader {
  std::string_view record;    ///< It lies in the text that was searched. Empty if there is none.
  bool has_non_rows = false;  ///< False if every record before it is sure to be a row.
};

/// Finds the first header after which `layout` no longer holds. `text` is padded, and its first
/// `size` bytes are whole records. `is_all` is as `split_record` takes it.
NextHeader find_next_header(std::string_view text, size_t size, const CsvLayout& layout,
                            bool is_all);

}  // namespace windrow
