// For a host that runs a job from files to files, and reads and writes them by windrow's rules.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "windrow/job.h"
#include "windrow/results.h"

namespace windrow::detail {
class FileRowsState;
}

namespace windrow::v1 {

/// The files that paths and globs name, in the order in which the program takes them.
std::vector<std::string> find_files(const std::vector<std::string>& paths);

/// The rows of one file that pass the job's `where`, with a column for each field that the job
/// reads, named by its path with dots. Times and numbers in text are read as the program reads
/// them. It starts no thread, and is for one thread at a time.
class FileRows {
 public:
  /// Reads `files[index]`. How columns are spelled is settled from all `files`, so that every
  /// reader of one list agrees.
  FileRows(const Job& job, const std::vector<std::string>& files, size_t index);

  FileRows(FileRows&& other) noexcept;
  FileRows& operator=(FileRows&& other) noexcept;
  ~FileRows();

  /// Some more rows, or none at the end. Arrow types widen as they do for an Engine's takes. Throws
  /// a RunError for a bad row unless the job skips those.
  Results next();
  /// The rows that were skipped since the last take, if the job keeps them.
  Results take_rejected_rows();
  Stats stats() const;

 private:
  std::unique_ptr<detail::FileRowsState> state_;
};

/// How results become text, in the words of --format, --time-output and --guard-formulas.
struct TextStyle {
  std::string format = "csv";  ///< Or "tsv" or "jsonl".
  std::string time_output = "rfc3339";
  /// 0 guards CSV text that a spreadsheet would run, 1 is --guard-formulas, and -1 is
  /// --no-guard-formulas.
  signed char guard_formulas = 0;
};

/// What goes before the first line: nothing, unless the format has a header.
std::string header_line(const Results& results, const TextStyle& style);
/// A line for each row.
std::string to_lines(const Results& results, const TextStyle& style);

}  // namespace windrow::v1
