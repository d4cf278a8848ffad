#pragma once

#include "base/saved.h"
#include "runtime/lane.h"

namespace windrow {

/// A lane in a checkpoint.
struct SavedLane {
  std::string identity;
  LanePlace place;
  std::string watermark;  ///< Empty before the run has begun.
  bool has_ended = false;
  std::optional<uint64_t> rows_left_in_turn;  ///< Set if it is its turn.

  static void fields(auto& self, auto& archive) {
    archive(self.identity, self.place, self.watermark, self.has_ended, self.rows_left_in_turn);
  }
};

/// What a run knows of its inputs when it starts.
enum class Earlier {
  kNoCheckpoints,
  kStarts,  ///< Where streams began, if even that. No row has been read.
  kPlaces,
};

/// Starts every input from where `saved` has it, and gives a lane for each, in their order. Throws
/// a RunError if one is missing or has changed. `format` is that of the positions in `saved`; those
/// that it gives are in the current format.
std::vector<SavedLane> start_inputs(InputSet& inputs, Earlier earlier, std::vector<SavedLane> saved,
                                    uint32_t format);

/// Tells the inputs what the newest two checkpoints have of them.
void release_inputs(InputSet& inputs, const std::vector<SavedLane>& before,
                    const std::vector<SavedLane>& newest);

}  // namespace windrow
