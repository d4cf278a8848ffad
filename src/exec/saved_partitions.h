#pragma once

#include "base/saved.h"
#include "exec/input_partition.h"

namespace windrow {

/// A partition's state in a checkpoint.
struct SavedPartition {
  std::string identity;
  PartitionPlace place;
  std::string watermark;  ///< Empty before the run has begun.
  bool has_ended = false;
  std::optional<uint64_t> rows_left_in_quantum;  ///< Set only for the current partition.
  // These two are only for showing the checkpoint, and format 1 lacks them.
  std::string name;
  std::string line_noun = "line";

  static void fields(auto& self, auto& archive) {
    archive(self.identity, self.place, self.watermark, self.has_ended, self.rows_left_in_quantum);
    if constexpr (requires { archive.format(); }) {
      if (archive.format() < 2) return;
    }
    archive(self.name, self.line_noun);
  }
};

/// The identity of the inputs that each run reads afresh. They may come and go between runs.
constexpr std::string_view kReloadedIdentity = "a lookup file";

/// What a run knows of its inputs when it starts.
enum class Earlier {
  kNoCheckpoints,
  kStarts,  ///< At most the streams' start positions. No row has been read.
  kPlaces,
};

/// Starts every input from its position in `saved`, and returns a partition for each, in order.
/// Throws a RunError if an input is missing or has changed. `format` is that of the positions in
/// `saved`; the returned positions are in the current format.
std::vector<SavedPartition> start_inputs(InputSet& inputs, Earlier earlier,
                                         std::vector<SavedPartition> saved, uint32_t format);

/// Reports to each input its positions in the two newest checkpoints, so that it can free older
/// data.
void release_inputs(InputSet& inputs, const std::vector<SavedPartition>& before,
                    const std::vector<SavedPartition>& newest);

}  // namespace windrow
