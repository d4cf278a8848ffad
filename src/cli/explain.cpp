#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/settings.h"
#include "exec/result_columns.h"
#include "io/connector/input_file.h"
#include "io/connector/output_file.h"
#include "plan/rules.h"
#include "time/clock.h"

namespace windrow {
namespace {

Instant instant_from(const Arguments& arguments) {
  const std::string text = arguments.text(opt::kAt).value_or("now");
  if (text == "now") return wall_clock();
  const ReadOptions options = read_options_from(arguments);
  return parse_instant(text, opt::kAt, options.time_spelling, options.zone);
}

/// The window as a bar over all of `span`, with a mark at `time`.
std::string draw(Interval window, Interval span, Instant time) {
  constexpr int kWidth = 33;
  const auto cell_of = [&](Instant at) {
    const WideNanos along = WideNanos{at} - span.start;
    return static_cast<int>(along * kWidth / (WideNanos{span.end} - span.start));
  };
  const int mark = std::min(cell_of(time), kWidth - 1);
  std::string bar;
  for (int cell = 0; cell < kWidth; ++cell) {
    const bool is_inside = cell >= cell_of(window.start) && cell < cell_of(window.end);
    bar += cell == mark ? "╋" : is_inside ? "━" : "·";
  }
  return bar;
}

}  // namespace

void explain(const Arguments& arguments) {
  const Job job = job_from(arguments, tell);
  const Windowing windowing = checked_windowing(job);
  const Instant time = instant_from(arguments);
  const std::string shown_time = format_time(time, job.windows.shape.zone);
  if (!windowing.usable_times().contains(time)) {
    throw UsageError("--at: the windows of {} reach beyond the years 1677 to 2262", shown_time);
  }
  const std::vector<Interval> windows = windowing.windows_at(time);
  const WriteOptions options = write_options_from(arguments);
  const std::string path = output_path(arguments);
  refuse_unknown_scheme(path);
  const bool draws =
      options.format == Format::kTable && path == "-" && ::isatty(STDOUT_FILENO) != 0;

  Schema schema = Schema::of({job.start_field, job.end_field}, Type::instant());
  if (job.max_field) schema.add(*job.max_field, Type::instant());
  if (draws) schema.add("╋ " + shown_time, Type::text());
  Table table{.rows = windows.size(), .columns = std::vector<Column>(schema.size())};
  for (const Interval& window : windows) {
    table.columns[0].push_back(start_cell(window));
    table.columns[1].push_back(end_cell(window));
    if (job.max_field) table.columns[2].push_back(max_time_cell(window));
    if (!draws) continue;
    const std::string bar = draw(window, {windows.front().start, windows.back().end}, time);
    table.columns.back().push_back(Value::of_text(table.arena.copy(bar)));
  }
  const auto sink = open_writer(
      compressed(open_output_file(path, false, tell), compression_from(arguments)), options);
  sink->begin(schema);
  sink->write_now(table);
  sink->commit();

  if (windows.empty()) tell(shown_time + " falls between windows");
  if (job.windows.shape.kind == WindowKind::kSession) {
    tell("this is the session of one row alone; it merges with those of its key that overlap it");
  } else if (job.windows.shape.kind == WindowKind::kTrailing) {
    tell("this is the window that a row at that time gives; it includes its end and not its start");
  }
}

}  // namespace windrow
