#include "cli/settings.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/window_flags.h"
#include "time/epoch_text.h"
#include "time/spelling_guess.h"

namespace windrow {
namespace {

char delimiter_of(const std::string& text) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
    throw UsageError(
        "--delimiter: {} cannot part cells; give one ASCII character, such as ';', or tab",
        quote(text));
  }
  return text[0];
}

void set_table_options(const Arguments& arguments, ReadOptions& options) {
  if (arguments.has("--header") && arguments.has("--no-header")) {
    throw UsageError("--header and --no-header contradict each other; give one");
  }
  if (arguments.has("--header")) options.has_header = true;
  if (arguments.has("--no-header")) options.has_header = false;
  options.skip_lines =
      arguments.text("--skip-lines") == "0" ? 0 : arguments.number("--skip-lines", INT64_MAX);
  if (const auto names = arguments.text("--columns")) {
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = names->find(',', start);
      options.column_names.push_back(names->substr(start, end - start));
    }
  }
  if (const auto mark = arguments.text("--decimal")) {
    options.decimal_mark = mark == "." || mark == ","
                               ? mark->front()
                               : ".,"[arguments.choice("--decimal", {"point", "comma"})];
  }
}

TimeStyle time_style_from(const Arguments& arguments) {
  std::vector<std::string> words = {"rfc3339"};
  for (const EpochUnit& unit : kEpochUnits) words.emplace_back(unit.symbol);
  const size_t choice = arguments.choice("--time-output", words);
  return {choice == 0 ? std::nullopt : std::optional(kEpochUnits[choice - 1].length),
          zone_from(arguments)};
}

}  // namespace

Instant parse_instant(const std::string& text, std::string_view option,
                      const std::optional<TimeSpelling>& spelling, const Zone& zone) {
  SpellingGuess guess;
  guess.observe(text);
  try {
    const TimeSpelling decided = spelling ? *spelling : guess.decide(option);
    TimeParser parser(decided, zone);
    if (Instant time = 0; parser.parse(text, time)) return time;
    throw UsageError("{}: {} {}", option, quote(text), parser.why_not(text));
  } catch (const RunError& error) {
    throw UsageError("{}", error.what());
  }
}

Zone zone_from(const Arguments& arguments) {
  return arguments.has("--tz") ? Zone::named(*arguments.text("--tz"), "--tz") : Zone();
}

Job job_from(const Arguments& arguments) {
  Job job;
  job.time = arguments.text("--time");
  job.processing_time = arguments.has("--processing-time");
  job.delay = arguments.exact_duration("--delay");
  job.max_jump = arguments.exact_duration("--max-jump");
  job.idle = arguments.exact_duration("--idle");
  job.watermark_field = arguments.text("--watermark-field");
  job.clock_field = arguments.text("--clock-field");

  job.lets = arguments.all("--let");
  job.where = arguments.all("--where");
  job.dedupe_by = arguments.text("--dedupe-by");
  job.keys = arguments.all("--by");
  job.skips_bad_rows = arguments.choice("--on-error", {"fail", "skip"}) == 1;
  job.fails_on_late_rows = arguments.choice("--on-late", {"skip", "fail"}) == 1;

  job.windows = window_rules_from(arguments, zone_from(arguments));
  job.session_gap_field = arguments.text("--session-gap-field");

  if (arguments.command->command == kAssign) job.gives = Job::Gives::kRows;
  job.aggregates = arguments.all("--agg");
  job.having = arguments.all("--having");
  job.top = arguments.text("--top");
  job.partial = static_cast<Job::Partial>(arguments.choice("--partial", {"keep", "mark", "drop"}));
  job.session_extent = arguments.has("--session-extent");
  job.start_field = arguments.text("--start-field").value_or(job.start_field);
  job.end_field = arguments.text("--end-field").value_or(job.end_field);
  job.max_field = arguments.text("--max-field");

  Job::Limits& limits = job.limits;
  limits.results_per_row =
      arguments.number("--max-results-per-row", INT64_MAX).value_or(limits.results_per_row);
  limits.expression_depth = arguments.number("--max-expression-depth", kHighestMaxExpressionDepth)
                                .value_or(limits.expression_depth);
  return job;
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
  if (arguments.has("--checkpoint-every") && !arguments.has("--checkpoint")) {
    throw UsageError("--checkpoint-every needs a folder to keep them in; add --checkpoint DIR");
  }
  constexpr Nanos kLongest = 365 * kDay;  // so that adding it to the clock cannot overflow
  return std::chrono::nanoseconds(
      std::min(arguments.positive_duration("--checkpoint-every").value_or(10 * kSecond), kLongest));
}

ReadOptions read_options_from(const Arguments& arguments) {
  ReadOptions options;
  options.notify = tell;
  if (const auto name = arguments.text("--input-format")) {
    options.format = parse_format(*name, "--input-format");
  }
  if (const auto text = arguments.text("--delimiter")) options.delimiter = delimiter_of(*text);
  set_table_options(arguments, options);
  options.time_spelling = parse_time_format(arguments.text("--time-format").value_or("auto"));
  const auto input_zone = arguments.text("--input-tz");
  options.zone = input_zone ? Zone::named(*input_zone, "--input-tz") : zone_from(arguments);

  // Places in a chunk are 31 bits, and nesting is followed on the stack.
  constexpr uint64_t kLongestRecord = uint64_t{1} << 30;
  constexpr uint64_t kDeepestNesting = 10'000;
  options.max_record_bytes =
      arguments.size("--max-record-size", kLongestRecord).value_or(options.max_record_bytes);
  options.max_nesting =
      arguments.number("--max-nesting", kDeepestNesting).value_or(options.max_nesting);
  return options;
}

Compression compression_from(const Arguments& arguments) {
  if (!arguments.has("--compress")) return compression_of_path(output_path(arguments));
  const auto choice =
      static_cast<Compression>(arguments.choice("--compress", {"none", "gzip", "zstd"}));
  if (choice != Compression::kNone && output_path(arguments) == "-" &&
      ::isatty(STDOUT_FILENO) != 0) {
    throw UsageError("--compress: a terminal cannot show that; give -o FILE, or use a pipe");
  }
  return choice;
}

WriteOptions write_options_from(const Arguments& arguments) {
  WriteOptions options{.times = time_style_from(arguments),
                       .guard_formulas = arguments.has("--guard-formulas")};
  const std::string path = output_path(arguments);
  if (const auto name = arguments.text("--format")) {
    options.format = parse_format(*name, "--format");
  } else if (path == "-" && ::isatty(STDOUT_FILENO) != 0) {
    options.format = Format::kTable;
  } else {
    options.format = format_of_path(path).value_or(Format::kCsv);
  }
  return options;
}

}  // namespace windrow
