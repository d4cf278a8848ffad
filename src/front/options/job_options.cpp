#include "front/options/job_options.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/text.h"
#include "front/options/window_options.h"
#include "io/format/csv_scan.h"
#include "io/format/declared_type.h"
#include "io/format/encoding.h"
#include "io/format/log_formats.h"
#include "table/json_path.h"
#include "time/epoch_text.h"

namespace windrow {
namespace {

char delimiter_of(const std::string& text) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
    throw UsageError(At{opt::kDelimiter},
                     "{} cannot separate cells; give one ASCII character, such as ';', or tab",
                     quote(text));
  }
  return text[0];
}

/// Returns the quote or escape character that `option` gives, if any.
std::optional<char> quoting_mark(const Arguments& arguments, Option option, char delimiter) {
  const std::optional<std::string> text = arguments.text(option);
  if (!text) return std::nullopt;
  if (*text == "none" || text->empty()) return CsvMarks::kNone;
  if (text->size() != 1 || std::ispunct(static_cast<uint8_t>(text->front())) == 0 ||
      text->front() == delimiter) {
    throw UsageError(At{option},
                     "{} will not do; give one punctuation mark that is not the delimiter, or none",
                     quote(*text));
  }
  return text->front();
}

std::vector<std::string> rows_path_of(const std::string& text) {
  std::vector<std::string> names;
  try {
    const std::string path = text == "." ? "$" : text.starts_with('.') ? "$" + text : text;
    for (auto& step : parse_json_path(path)) {
      if (step.index() != 0) {
        throw UsageError("{} has a position; give only names, since all items of an array are read",
                         quote(text));
      }
      names.push_back(std::get<std::string>(std::move(step)));
    }
  } catch (const UsageError& error) {
    throw UsageError(At{opt::kRows}, "{}", error.message());
  }
  return names;
}

std::string encoding_from(const Arguments& arguments) {
  return parse_encoding(*arguments.text_or_default(opt::kEncoding), opt::kEncoding);
}

void set_table_options(const Arguments& arguments, ReadOptions& options) {
  if (arguments.has(opt::kHeader) && arguments.has(opt::kNoHeader)) {
    throw UsageError("{} and {} contradict each other; give one", opt::kHeader, opt::kNoHeader);
  }
  if (arguments.has(opt::kHeader)) options.has_header = true;
  if (arguments.has(opt::kNoHeader)) options.has_header = false;
  options.quote = quoting_mark(arguments, opt::kQuote, options.delimiter.value_or(','));
  options.escape = quoting_mark(arguments, opt::kEscape, options.delimiter.value_or(','));
  // An escape that equals the quote means doubled quotes, which are always understood.
  if (options.escape == options.quote.value_or('"')) options.escape = CsvMarks::kNone;
  options.null_padding = arguments.has(opt::kNullPadding);
  if (const auto path = arguments.text(opt::kRows)) options.rows_path = rows_path_of(*path);
  options.skip_lines = arguments.count(opt::kSkipLines);
  if (const auto names = arguments.text(opt::kColumns)) {
    for (const std::string_view name : split(*names, ',')) options.column_names.emplace_back(name);
  }
  if (const auto mark = arguments.text(opt::kDecimal)) {
    options.decimal_mark =
        mark == "." || mark == "," ? mark->front() : ".,"[arguments.choice(opt::kDecimal)];
  }
}

/// Returns the machine's memory, or its container's if that is less.
uint64_t usable_memory() {
  uint64_t bytes = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  const auto lower_to = [&](const std::filesystem::path& file) {
    if (uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  lower_to("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      lower_to("/sys/fs/cgroup" / group / "memory.max");
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

/// Returns the number of cores that this process may run on.
size_t usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

Zone input_zone_from(const Arguments& arguments) {
  const auto name = arguments.text(opt::kInputTz);
  return name ? Zone::named(*name, opt::kInputTz) : zone_from(arguments);
}

Zone zone_from(const Arguments& arguments) {
  Zone zone = arguments.has(opt::kTz) ? Zone::named(*arguments.text(opt::kTz), opt::kTz) : Zone();
  zone.set_repeated_time(arguments.choice<RepeatedTime>(opt::kRepeatedTime));
  return zone;
}

WatermarkNode watermark_from(const Arguments& arguments) {
  WatermarkNode source;
  source.processing_time = arguments.has(opt::kProcessingTime);
  source.delay = arguments.nanos(opt::kDelay);
  // The default is not applied here, since the engine treats a default limit differently from an
  // explicit one.
  if (const auto jump = arguments.text(opt::kMaxJump)) {
    source.max_jump = jump == "off" ? WatermarkNode::kMaxJumpOff : arguments.nanos(opt::kMaxJump);
  }
  source.idle = arguments.nanos(opt::kIdle);
  source.watermark_field = arguments.text(opt::kWatermarkField);
  source.clock_field = arguments.text(opt::kClockField);
  return source;
}

JobRules job_rules_from(const Arguments& arguments) {
  return {arguments.is(opt::kOnError, "skip"),
          arguments.is(opt::kOnLate, "fail"),
          {*arguments.count(opt::kMaxResultsPerRow), *arguments.count(opt::kMaxExpressionDepth)}};
}

Job job_from(const Arguments& arguments, const Notify& notify) {
  Job job;
  job.time = arguments.text(opt::kTime);
  static_cast<WatermarkNode&>(job) = watermark_from(arguments);
  static_cast<JobRules&>(job) = job_rules_from(arguments);

  job.lets = arguments.all(opt::kLet);
  job.where = arguments.all(opt::kWhere);
  job.dedupe_by = arguments.text(opt::kDedupeBy);
  job.keys = arguments.all(opt::kBy);

  job.windows = window_rules_from(arguments, zone_from(arguments), notify);
  job.session_gap_field = arguments.text(opt::kSessionGapField);

  if (arguments.command->command == kAssign) job.gives = Job::Gives::kRows;
  job.aggregates = arguments.all(opt::kAgg);
  job.having = arguments.all(opt::kHaving);
  job.top = arguments.text(opt::kTop);
  job.partial = arguments.choice<Job::Partial>(opt::kPartial);
  job.session_extent = arguments.has(opt::kSessionExtent);
  job.start_field = *arguments.text_or_default(opt::kStartField);
  job.end_field = *arguments.text_or_default(opt::kEndField);
  job.max_field = arguments.text(opt::kMaxField);
  return job;
}

ReadOptions read_options_from(const Arguments& arguments, const Notify& notify) {
  ReadOptions options;
  options.notify = notify;
  if (const auto name = arguments.text(opt::kInputFormat)) {
    options.format = parse_format(*name, opt::kInputFormat, Direction::kInput);
  }
  options.pattern = arguments.text(opt::kPattern);
  if (options.pattern) check_line_pattern(*options.pattern);
  if (options.pattern && options.format.value_or(Format::kPlainLog) != Format::kPlainLog) {
    throw UsageError("{} is for plain logs; leave it out, or leave out {}", opt::kPattern,
                     opt::kInputFormat);
  }
  options.encoding = encoding_from(arguments);
  if (const auto text = arguments.text(opt::kDelimiter)) options.delimiter = delimiter_of(*text);
  set_table_options(arguments, options);
  options.types = parse_declared_types(arguments.text(opt::kTypes).value_or(""));
  options.infers_column_types = arguments.command->command == kSql;
  options.time_spelling = parse_time_format(*arguments.text_or_default(opt::kTimeFormat));
  options.zone = input_zone_from(arguments);
  options.repeated_time = arguments.choice<RepeatedTime>(opt::kRepeatedTime);
  if (const auto year = arguments.count(opt::kYear)) options.year = static_cast<int>(*year);
  options.max_record_bytes = *arguments.size(opt::kMaxRecordSize);
  options.skips_long_lines = arguments.text(opt::kOnError) == "skip";
  options.allows_changes = arguments.has(opt::kAllowChanges);
  options.max_nesting = *arguments.count(opt::kMaxNesting);
  // While an operator spills, all queues before it fill up with batches, which must fit too.
  if (max_memory_from(arguments) < 6 * memory_for_batches(arguments)) options.chunk_bytes /= 4;
  return options;
}

TimeStyle time_style_from(const Arguments& arguments, const Zone& zone) {
  // After rfc3339, the choices are the units of kEpochUnits.
  const size_t choice = arguments.choice(opt::kTimeOutput);
  return {choice == 0 ? std::nullopt : std::optional(kEpochUnits[choice - 1].length), zone};
}

size_t thread_count(const Arguments& arguments) {
  constexpr size_t kMostByDefault = 16;
  return arguments.count(opt::kThreads).value_or(std::min(usable_cores(), kMostByDefault));
}

uint64_t max_memory_from(const Arguments& arguments) {
  const auto given = arguments.size(opt::kMaxMemory);
  return given ? *given : usable_memory() / 10 * 9;
}

uint64_t memory_for_batches(const Arguments& arguments) {
  return (16 + 8 * uint64_t{thread_count(arguments)}) << 20;
}

Path temp_folder_from(const Arguments& arguments) {
  // /tmp often lies in memory, and /var/tmp does not.
  const char* usual = std::getenv("TMPDIR");
  return arguments.text(opt::kTempDir)
      .value_or(usual != nullptr && *usual != '\0' ? usual : "/var/tmp");
}

MemoryBudget memory_budget_from(const Arguments& arguments, uint64_t max_memory) {
  const Path folder = temp_folder_from(arguments);
  // A folder that was asked for is tried at once, and not hours later when it is first needed.
  if (arguments.has(opt::kTempDir)) real_file_system().open_unnamed(folder);
  // The rest is for tables while they grow, for results, and for what the allocator holds back.
  const uint64_t left = max_memory - std::min(memory_for_batches(arguments), max_memory / 2);
  constexpr uint64_t kLeastUseful = 256 << 10;
  return {std::max(left / 5 * 2, kLeastUseful), folder};
}

Traits format_traits(const Arguments& arguments) {
  Traits traits;
  for (const OptionInfo& option : options_of(kAggregate | kAssign)) {
    if (option.state == StateUse::kFree || !arguments.has(option.id)) continue;
    const std::string value =
        option.id == opt::kEncoding ? encoding_from(arguments) : *arguments.text(option.id);
    if (!value.empty()) traits.push_back(Trait::of(option.id, value, option.state));
  }
  return traits;
}

}  // namespace windrow
