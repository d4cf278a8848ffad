#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "cli/monitor.h"
#include "cli/run_outputs.h"
#include "cli/settings.h"
#include "runtime/run.h"

namespace windrow {
namespace {

size_t thread_count(const Arguments& arguments) {
  constexpr size_t kMostByDefault = 16;
  constexpr size_t kMost = 1024;
  return arguments.number("--threads", kMost).value_or(std::min(usable_cores(), kMostByDefault));
}

/// No row goes missing without a word.
void tell_of_missing_rows(const Stats& stats, const Arguments& arguments) {
  const auto tell_of = [&](uint64_t rows, std::string_view what, std::string_view cure,
                           std::string_view option) {
    if (rows == 0) return;
    const auto file = arguments.text(option);
    const std::string where = option.empty() ? ""
                              : file         ? "; see " + quote(*file)
                                             : fmt::format("; {} FILE keeps them", option);
    tell(fmt::format("{} of {} {}{}{}", count_of(rows, "row"), with_commas(stats.read()), what,
                     cure, where));
  };
  const std::string_view wait = arguments.has("--delay") ? "; a longer --delay waits for them"
                                                         : "; --allowed-lateness waits for them";
  tell_of(stats.late, "came late and joined no window", wait, "--late");
  tell_of(stats.partly_late, "came partly late and missed a window", wait, "--late");
  tell_of(stats.rejected, "could not be read (rejected)", "", "--rejects");
  tell_of(stats.unassigned, "fell between windows (unassigned)", "; the slide is above the length",
          "");
}

}  // namespace

void run_windows(const Arguments& arguments) {
  const Job job = job_from(arguments);
  check_job(job);
  const RunOptions options{.threads = thread_count(arguments), .notify = tell};
  if (arguments.has("--rejects") && !job.skips_bad_rows) {
    throw UsageError("--rejects keeps the rows that are skipped; add --on-error skip");
  }
  const std::vector<InputFile> files = input_files_from(arguments);
  ReadOptions reading = read_options_from(arguments);
  if (job.gives_results_early()) reading.sample_wait = Patience{2};  // the first must not wait
  FileInputs inputs(files, std::move(reading));
  RunOutputs outputs(arguments, job, files);

  Stats stats;
  try {
    const Monitor monitor(arguments, job, files, inputs);
    run_job(job, inputs, outputs.sinks(), options, stats);
  } catch (const OutputClosed&) {
    tell_of_missing_rows(stats, {});
    return;
  } catch (const std::bad_alloc&) {
    throw RunError("out of memory; {}", Monitor::memory_advice(job));
  }
  outputs.write_stats(stats);
  tell_of_missing_rows(stats, arguments);
}

}  // namespace windrow
