#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/format/format.h"
#include "table/name_index.h"
#include "table/source.h"
#include "time/repeated_times.h"
#include "time/time_parser.h"
#include "time/zone.h"

namespace windrow {

/// How inputs are read. What is left unset is worked out from their names and content.
struct ReadOptions {
  std::optional<Format> format;
  std::string encoding;  ///< A result of parse_encoding, which is empty for UTF-8.
  std::optional<char> delimiter;
  // Both may be CsvMarks::kNone. If neither is set, each record shows how it is quoted.
  std::optional<char> quote;
  std::optional<char> escape;
  bool null_padding = false;  ///< True if any CSV row may leave out its last cells.
  /// The path of member names to the array that holds a JSON input's rows. If it is empty, the rows
  /// are the outermost values, however they are laid out in lines.
  std::optional<std::vector<std::string>> rows_path;
  std::optional<uint64_t> skip_lines;  ///< The lines to skip above a CSV table or a log.
  std::optional<bool> has_header;
  std::vector<std::string> column_names;  ///< If given, `has_header` defaults to false.
  std::optional<char> decimal_mark;
  /// A regular expression whose named groups are the columns of a plain log.
  std::optional<std::string> pattern;
  /// True if a plain log with no pattern is split by the suggested one.
  bool takes_pattern_hint = false;
  /// The columns that a file may lack. It is null for a lone input, and is filled before the run.
  std::shared_ptr<const NameIndex> optional_columns;
  Schema types;  ///< The columns whose types are declared.
  /// True for a table that was declared whole. A field that JSON lacks is then just null.
  bool is_declared_table = false;

  /// If set, a column has one type as a key and in results, as SQL's tables have: numbers in CSV
  /// and ISO timestamps are read as such, and other strings of JSON and Parquet stay text.
  bool infers_column_types = false;
  std::optional<TimeSpelling> time_spelling;
  Zone zone;  ///< The zone of times that name none.
  RepeatedTime repeated_time = RepeatedTime::kRefused;
  std::optional<int> year;  ///< The year of the first row, for times that have none.

  size_t max_record_bytes = size_t{64} << 20;
  /// If set, a longer line is one bad row. Otherwise it ends the reading.
  bool skips_long_lines = false;
  /// True for a file that is read as it grows. A stray quote in CSV then costs only its own line.
  bool is_followed = false;
  size_t max_nesting = 256;

  /// About how much text is decoded at once: little enough to stay in a core's own cache.
  size_t chunk_bytes = size_t{256} << 10;

  /// If set, a pipe that has no data yet does not hold up the sampling of other inputs.
  bool passes_over_silence = false;
  /// Set if results may be due before a full sample has arrived. The layout of a non-file input is
  /// then inferred from its first row, and the style of a column from the rows so far. Otherwise
  /// reading waits for the sample.
  bool infers_as_rows_come = false;
  /// Set if a row without a time is bad. Holding such rows until the layout is clear then delays no
  /// result.
  bool needs_event_times = false;
  bool skips_bad_rows = false;  ///< True if a bad row does not end the run.
  /// Set for unbounded input whose bad rows are skipped. An ambiguous value is then a bad row.
  /// Otherwise it is held until a later value resolves it.
  bool rejects_ambiguous_values = false;
  /// Set if the output takes the column kLaterFields, so that whole rows are to have it.
  bool keeps_later_fields = false;
  /// True if a resumed job may read later rows in a way that contradicts how it read earlier ones.
  bool allows_changes = false;
  /// Polled while waiting for the first rows.
  std::function<bool()> is_stopping = [] { return false; };

  Notify notify = [](const std::string&) {};

  bool says_no_header() const { return !has_header.value_or(column_names.empty()); }
  bool may_have_titles() const { return !skip_lines && !says_no_header(); }
};

}  // namespace windrow
