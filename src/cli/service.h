#pragma once

#include "cli/output_opener.h"
#include "options/job_options.h"
#include "runtime/checkpointer.h"
#include "runtime/run.h"

namespace windrow {

// What `aggregate`, `assign` and `run` have in common around their work.

/// Sets up signals, the checkpoint folder and metrics, and calls `attempt`; again if that throws a
/// Restart. It returns false if it was stopped with work left to do.
void serve(const Arguments& arguments, const std::function<bool(const RunContext&)>& attempt);

/// Does `work` with the options that the arguments give, and then tells what became of the rows.
/// `stats` gives their counts, even if the work throws. Returns what an attempt does.
bool work_and_tell(const RunContext& context, const Job& job, const RunInputs& inputs,
                   OutputOpener& outputs, Traits traits,
                   const std::function<Ending(const RunOptions&)>& work,
                   const std::function<Stats()>& stats,
                   std::function<std::vector<std::string>()> unsettled_options = {});

/// `--on-error`, which by default depends on whether the input ends.
bool skips_bad_rows(const Arguments& arguments, const RunInputs& inputs);

/// Throws a UsageError if, on input that never ends, the job would never give a result.
void refuse_endless_silence(const Job& job);

}  // namespace windrow
