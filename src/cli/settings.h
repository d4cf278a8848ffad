#pragma once

#include "front/options/arguments.h"
#include "front/options/job_options.h"
#include "io/connector/input_file.h"
#include "io/format/compression.h"
#include "io/format/read_options.h"
#include "io/format/writer.h"

namespace windrow {

// These functions read settings from the options. Each throws a UsageError.

/// Prints no notes, so it suits options that have been read before.
Job job_from(const Arguments& arguments);
/// The named inputs, or else standard input unless that is a terminal.
std::vector<std::string> input_words_from(const Arguments& arguments);

/// Throws a UsageError if an option names an address that cannot be written to.
void refuse_unknown_outputs(const Arguments& arguments);
std::chrono::nanoseconds checkpoint_interval_from(const Arguments& arguments);
ReadOptions read_options_from(const Arguments& arguments);

/// The options for writing results. The format comes from `--format`, or else from the extension of
/// `--output`, or else is what suits standard output.
WriteOptions write_options_from(const Arguments& arguments);
/// True if whole results go to a file as JSON, where each may have fields of its own.
bool writes_json_rows(const Arguments& arguments);
/// The results' compression, from `--compress` or else from the extension of `--output`.
Compression compression_from(const Arguments& arguments);

/// Parses the time that an option gives. Without a `spelling`, that is inferred from the text.
Instant parse_instant(const std::string& text, Option option,
                      const std::optional<TimeSpelling>& spelling, const Zone& zone);

/// Where the results go; `-` is standard output.
inline std::string output_path(const Arguments& arguments) {
  return arguments.text(opt::kOutput).value_or("-");
}

}  // namespace windrow
