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
  uint32_t format = 0;  ///< That of the checkpoint that it was restored from, if there was one.

  /// One of the texts above, or a text that was loaded from one, as a loader takes it.
  SavedBytes part(std::string_view bytes) const { return {bytes, format}; }
  std::vector<SavedBytes> shard_parts() const {
    std::vector<SavedBytes> parts;
    parts.reserve(shards.size());
    for (const std::string& shard : shards) parts.push_back(part(shard));
    return parts;
  }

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
