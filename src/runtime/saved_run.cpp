#include "runtime/saved_run.h"

#include "base/text.h"

namespace windrow {

RunStage restore_run(InputSet& inputs, Checkpointer* checkpoints, SavedRun& run) {
  if (checkpoints == nullptr) {
    run.lanes = start_inputs(inputs, Earlier::kNoCheckpoints, {}, run.format);
    return RunStage::kNothing;
  }
  const Checkpointer::Restored restored = checkpoints->restore();
  run.format = restored.format;
  if (restored.stage != RunStage::kNothing) Loader{run.part(restored.state)}(run);
  const bool has_begun = restored.stage >= RunStage::kRunning;
  run.lanes = start_inputs(inputs, has_begun ? Earlier::kPlaces : Earlier::kStarts,
                           std::move(run.lanes), run.format);
  if (has_begun) return restored.stage;
  SavedRun starts;
  for (size_t index = 0; index < inputs.count(); ++index) {
    if (inputs.flow(index) == Flow::kStream) starts.lanes.push_back(run.lanes[index]);
  }
  if (!starts.lanes.empty()) checkpoints->store_starts(saved(starts));
  return restored.stage;
}

std::string resumed_after(const Stats& stats) {
  return "resuming from the checkpoint, after " + count_of(stats.read(), "row");
}

}  // namespace windrow
