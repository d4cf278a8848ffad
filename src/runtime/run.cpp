#include "runtime/run.h"

#include "runtime/checkpointer.h"
#include "runtime/pipeline.h"
#include "runtime/plan.h"

namespace windrow {

void check_job(const Job& job) { checked_windowing(job); }

Ending run_job(const Job& job, Inputs& inputs, const Outputs& outputs, const RunOptions& options,
               Stats& stats) {
  SavedRun run;
  const RunStage stage = restore_run(inputs, options.checkpoints, run);
  stats = run.stats;
  if (stage == RunStage::kFinished) {
    options.checkpoints->resume_outputs();
    return Ending::kWasDone;
  }
  if (stage == RunStage::kRunning) inputs.load_layout(run.part(run.layout));
  const Plan plan(job, inputs);
  if (options.checkpoints != nullptr) options.checkpoints->resume_outputs();
  if (stage == RunStage::kRunning) options.notify(resumed_after(stats));
  outputs.tell_roles(plan.results.roles());
  outputs.results->begin(plan.schema);
  return run_pipeline(plan, inputs, outputs, options, std::move(run), stats);
}

}  // namespace windrow
