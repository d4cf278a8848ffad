#include "options/job_options.h"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "format/declared_type.h"
#include "format/encoding.h"
#include "options/window_options.h"
#include "time/epoch_text.h"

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

std::string encoding_from(const Arguments& arguments) {
  return parse_encoding(arguments.text("--encoding").value_or("UTF-8"), "--encoding");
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
    for (const std::string_view name : split(*names, ',')) options.column_names.emplace_back(name);
  }
  if (const auto mark = arguments.text("--decimal")) {
    options.decimal_mark = mark == "." || mark == ","
                               ? mark->front()
                               : ".,"[arguments.choice("--decimal", {"point", "comma"})];
  }
}

/// Those that this process may run on.
size_t usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

Zone input_zone_from(const Arguments& arguments) {
  const auto name = arguments.text("--input-tz");
  return name ? Zone::named(*name, "--input-tz") : zone_from(arguments);
}

Zone zone_from(const Arguments& arguments) {
  return arguments.has("--tz") ? Zone::named(*arguments.text("--tz"), "--tz") : Zone();
}

Job job_from(const Arguments& arguments, const Notify& notify) {
  Job job;
  job.time = arguments.text("--time");
  job.processing_time = arguments.has("--processing-time");
  job.delay = arguments.exact_duration("--delay");
  job.max_jump = arguments.text("--max-jump") == "off" ? Job::kMaxJumpOff
                                                       : arguments.exact_duration("--max-jump");
  job.idle = arguments.exact_duration("--idle");
  job.watermark_field = arguments.text("--watermark-field");
  job.clock_field = arguments.text("--clock-field");

  job.lets = arguments.all("--let");
  job.where = arguments.all("--where");
  job.dedupe_by = arguments.text("--dedupe-by");
  job.keys = arguments.all("--by");
  job.skips_bad_rows = arguments.choice("--on-error", {"fail", "skip"}) == 1;
  job.fails_on_late_rows = arguments.choice("--on-late", {"skip", "fail"}) == 1;

  job.windows = window_rules_from(arguments, zone_from(arguments), notify);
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

ReadOptions read_options_from(const Arguments& arguments, const Notify& notify) {
  ReadOptions options;
  options.notify = notify;
  if (const auto name = arguments.text("--input-format")) {
    options.format = parse_format(*name, "--input-format");
  }
  options.encoding = encoding_from(arguments);
  if (const auto text = arguments.text("--delimiter")) options.delimiter = delimiter_of(*text);
  set_table_options(arguments, options);
  options.types = parse_declared_types(arguments.text("--types").value_or(""));
  options.time_spelling = parse_time_format(arguments.text("--time-format").value_or("auto"));
  options.zone = input_zone_from(arguments);

  // Places in a chunk are 31 bits, and nesting is followed on the stack.
  constexpr uint64_t kLongestRecord = uint64_t{1} << 30;
  constexpr uint64_t kDeepestNesting = 10'000;
  options.max_record_bytes =
      arguments.size("--max-record-size", kLongestRecord).value_or(options.max_record_bytes);
  options.skips_long_lines = arguments.text("--on-error") == "skip";
  options.max_nesting =
      arguments.number("--max-nesting", kDeepestNesting).value_or(options.max_nesting);
  return options;
}

TimeStyle time_style_from(const Arguments& arguments, const Zone& zone) {
  std::vector<std::string> words = {"rfc3339"};
  for (const EpochUnit& unit : kEpochUnits) words.emplace_back(unit.symbol);
  const size_t choice = arguments.choice("--time-output", words);
  return {choice == 0 ? std::nullopt : std::optional(kEpochUnits[choice - 1].length), zone};
}

size_t thread_count(const Arguments& arguments) {
  constexpr size_t kMostByDefault = 16;
  constexpr size_t kMost = 1024;
  return arguments.number("--threads", kMost).value_or(std::min(usable_cores(), kMostByDefault));
}

Traits format_traits(const Arguments& arguments) {
  Traits traits;
  for (const char* option :
       {"--time-format", "--input-tz", "--input-format", "--delimiter", "--skip-lines", "--header",
        "--no-header", "--columns", "--decimal", "--types", "--time-output", "--guard-formulas"}) {
    for (const std::string& value : arguments.all(option)) traits.emplace_back(option, value);
  }
  const std::string encoding = encoding_from(arguments);
  if (!encoding.empty()) traits.emplace_back("--encoding", encoding);
  return traits;
}

}  // namespace windrow
