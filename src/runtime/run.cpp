#include "runtime/run.h"

#include "base/text.h"
#include "runtime/checkpointer.h"
#include "runtime/pipeline.h"
#include "runtime/plan.h"

namespace windrow {
namespace {

using Stage = Checkpointer::Restored::Stage;

/// Starts the inputs. Returns how far the job had come.
Stage restore(Inputs& inputs, Checkpointer* checkpoints, SavedRun& run) {
  if (checkpoints == nullptr) {
    run.lanes = start_inputs(inputs, Earlier::kNoCheckpoints);
    return Stage::kNothing;
  }
  const Checkpointer::Restored restored = checkpoints->restore();
  if (restored.stage != Stage::kNothing) Loader{restored.state}(run);
  const bool has_begun = restored.stage >= Stage::kRunning;
  run.lanes =
      start_inputs(inputs, has_begun ? Earlier::kPlaces : Earlier::kStarts, std::move(run.lanes));
  if (has_begun) {
    inputs.load_layout(run.layout);
    return restored.stage;
  }
  SavedRun starts;
  for (size_t index = 0; index < inputs.count(); ++index) {
    if (inputs.flow(index) == Flow::kStream) starts.lanes.push_back(run.lanes[index]);
  }
  if (!starts.lanes.empty()) checkpoints->store_starts(saved(starts));
  return restored.stage;
}

}  // namespace

void check_job(const Job& job) { checked_windowing(job); }

Ending run_job(const Job& job, Inputs& inputs, const Outputs& outputs, const RunOptions& options,
               Stats& stats) {
  SavedRun run;
  const Stage stage = restore(inputs, options.checkpoints, run);
  stats = run.stats;
  if (stage == Stage::kFinished) {
    options.checkpoints->resume_outputs();
    return Ending::kWasDone;
  }
  const Plan plan(job, inputs);
  if (options.checkpoints != nullptr) options.checkpoints->resume_outputs();
  if (stage == Stage::kRunning) {
    options.notify(
        fmt::format("resuming from the checkpoint, after {}", count_of(stats.read(), "row")));
  }
  outputs.tell_roles(plan.results.roles());
  outputs.results->begin(plan.results.names());
  return run_pipeline(plan, inputs, outputs, options, std::move(run), stats);
}

}  // namespace windrow
