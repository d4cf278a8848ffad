#pragma once

#include "runtime/checkpointer.h"
#include "runtime/saved_lanes.h"
#include "runtime/stats.h"

namespace windrow {

/// A job's state in a checkpoint. All but `lanes` is empty before the run has begun.
struct SavedRun {
  std::vector<SavedLane> lanes;
  std::string idleness;
  std::string layout;
  Stats stats;
  std::string sequencer;
  std::vector<std::string> shards;  ///< Or the vertices of a graph.

  static void fields(auto& self, auto& archive) {
    archive(self.lanes, self.idleness, self.layout, self.stats, self.sequencer, self.shards);
  }
};

/// Loads `run` from the newest checkpoint, if there is any, and starts the inputs from there.
/// Returns how far the job had come.
RunStage restore_run(InputSet& inputs, Checkpointer* checkpoints, SavedRun& run);

/// What a resumed run says first.
std::string resumed_after(const Stats& stats);

}  // namespace windrow
