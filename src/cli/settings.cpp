#include "cli/settings.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "base/url.h"
#include "cli/console.h"
#include "cli/file_outputs.h"
#include "cli/output_schemes.h"
#include "cli/schema_flags.h"
#include "io/connector/input_file.h"
#include "io/kafka/address.h"
#include "time/spelling_guess.h"

namespace windrow {
namespace {

bool is_terminal(const std::string& path) { return path == "-" && ::isatty(STDOUT_FILENO) != 0; }

Format output_format_from(const Arguments& arguments) {
  if (const auto name = arguments.text(opt::kFormat))
    return parse_format(*name, opt::kFormat, Direction::kOutput);
  const std::string path = output_path(arguments);
  if (const OutputScheme* scheme = output_scheme_of(path); scheme != nullptr && scheme->format)
    return *scheme->format;
  return is_terminal(path) ? Format::kTable : format_of_path(path).value_or(Format::kCsv);
}

Compression chosen_compression(const Arguments& arguments) {
  return arguments.choice<Compression>(opt::kCompress);
}

/// True if --compress names a codec inside the format. Readers could not open a file that was
/// compressed as a whole, unless its ending tells them to unpack it. Arrow IPC on standard output
/// is a stream, which is unpacked like any other.
bool uses_own_codec(const Arguments& arguments) {
  const std::string path = output_path(arguments);
  const Format format = output_format_from(arguments);
  return arguments.has(opt::kCompress) && compression_of_path(path) == Compression::kNone &&
         is_binary(format) &&
         (format == Format::kParquet || format == Format::kAvro || path != "-");
}

/// Refuses a codec that only other formats have.
void check_codec(const Arguments& arguments, const WriteOptions& options) {
  const Compression choice = chosen_compression(arguments);
  if (options.codec && options.format == Format::kAvro) return;
  if (options.codec == Compression::kGzip && options.format != Format::kParquet) {
    throw UsageError("{}: Arrow IPC has no gzip codec; use zstd, or end the file's name in .gz",
                     opt::kCompress);
  }
  const bool is_snappy = choice == Compression::kSnappy;
  if (choice < Compression::kSnappy ||
      (is_snappy && options.codec && options.format == Format::kParquet))
    return;
  throw UsageError("{}: {} is only for {} files; use zstd", opt::kCompress,
                   *arguments.text(opt::kCompress), is_snappy ? "Avro and Parquet" : "Avro");
}

FormulaGuard formula_guard_from(const Arguments& arguments) {
  const bool is_off = arguments.has(opt::kNoGuardFormulas);
  if (!arguments.has(opt::kGuardFormulas))
    return is_off ? FormulaGuard::kOff : FormulaGuard::kFormulas;
  if (is_off)
    throw UsageError("{} and {} contradict each other; give one", opt::kGuardFormulas,
                     opt::kNoGuardFormulas);
  return FormulaGuard::kLookAlikes;
}

}  // namespace

Instant parse_instant(const std::string& text, Option option,
                      const std::optional<TimeSpelling>& spelling, const Zone& zone) {
  SpellingGuess guess;
  guess.observe(text);
  try {
    const TimeSpelling decided = spelling ? *spelling : guess.decide(flag_of(option));
    TimeParser parser(decided, zone);
    if (Instant time = 0; parser.parse(text, time)) return time;
    throw UsageError("{}: {} {}", option, quote(text), parser.why_not(text));
  } catch (const RunError& error) {
    throw UsageError("{}", error.message());
  }
}

Job job_from(const Arguments& arguments) {
  return job_from(arguments, [](const std::string&) {});
}

ReadOptions read_options_from(const Arguments& arguments) {
  return read_options_from(arguments, tell);
}

std::vector<std::string> input_words_from(const Arguments& arguments) {
  if (std::ranges::count(arguments.inputs, "-") > 1) {
    throw UsageError("'-' is named twice, but standard input can be read only once");
  }
  if (!arguments.inputs.empty()) return arguments.inputs;
  if (::isatty(STDIN_FILENO) != 0) throw UsageError("name a file to read, or - for standard input");
  return {"-"};
}

std::chrono::nanoseconds checkpoint_interval_from(const Arguments& arguments) {
  if (arguments.has(opt::kCheckpointEvery) && !arguments.has(opt::kCheckpoint)) {
    throw UsageError("{} needs a folder to keep them in; add {} DIR", opt::kCheckpointEvery,
                     opt::kCheckpoint);
  }
  if (arguments.has(opt::kAllowChanges) && !arguments.has(opt::kCheckpoint)) {
    throw UsageError("{} is for a job that resumes from a checkpoint; add {} DIR",
                     opt::kAllowChanges, opt::kCheckpoint);
  }
  constexpr Nanos kLongest = 365 * kDay;  // Adding it to the clock cannot overflow.
  return std::chrono::nanoseconds(std::min(*arguments.nanos(opt::kCheckpointEvery), kLongest));
}

void refuse_unknown_outputs(const Arguments& arguments) {
  for (const Option option :
       {opt::kOutput, opt::kLate, opt::kRejects, opt::kStats, opt::kPlot, opt::kCheckpoint}) {
    for (std::string path : arguments.all(option)) {
      if (option == opt::kOutput && arguments.command->command == kRun &&
          Url(path).scheme.empty()) {
        path.erase(0, path.find('=') + 1);
      }
      const bool takes_rows =
          option == opt::kOutput || option == opt::kLate || option == opt::kRejects;
      if (takes_rows) {
        const OutputScheme* scheme = output_scheme_of(path);
        const bool has_options = option == opt::kOutput && arguments.command->command != kRun;
        if (scheme != nullptr && scheme->check != nullptr)
          scheme->check(path, has_options ? arguments : Arguments());
      } else if (!is_kafka_address(path)) {
        refuse_unknown_scheme(path);
      }
    }
  }
}

bool writes_json_rows(const Arguments& arguments) {
  if (arguments.has(opt::kPartitionBy) || output_scheme_of(output_path(arguments)) != nullptr)
    return false;
  const Format format = output_format_from(arguments);
  return format == Format::kJson || format == Format::kJsonLines;
}

Compression compression_from(const Arguments& arguments) {
  if (!arguments.has(opt::kCompress)) return compression_of_path(output_path(arguments));
  if (uses_own_codec(arguments)) return Compression::kNone;
  const Compression choice = chosen_compression(arguments);
  if (choice != Compression::kNone && is_terminal(output_path(arguments))) {
    throw UsageError("{}: a terminal cannot show that; give -o FILE, or use a pipe",
                     opt::kCompress);
  }
  return choice;
}

WriteOptions write_options_from(const Arguments& arguments) {
  refuse_unknown_outputs(arguments);
  check_file_output(arguments);
  WriteOptions options{.format = output_format_from(arguments),
                       .times = time_style_from(arguments, zone_from(arguments)),
                       .formula_guard = formula_guard_from(arguments)};
  options.input_zone = input_zone_from(arguments);
  if (uses_own_codec(arguments)) options.codec = chosen_compression(arguments);
  check_codec(arguments, options);
  if (const std::optional<SchemaText> schema = schema_from(arguments, opt::kOutputSchema)) {
    if (options.format != Format::kAvro)
      throw UsageError("{} is for Avro; add {}", opt::kOutputSchema, opt::kFormat.with("avro"));
    options.schema = schema->text;
  }
  return options;
}

}  // namespace windrow
