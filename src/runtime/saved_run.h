#pragma once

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
  std::vector<std::string> shards;

  static void fields(auto& self, auto& archive) {
    archive(self.lanes, self.idleness, self.layout, self.stats, self.sequencer, self.shards);
  }
};

}  // namespace windrow
