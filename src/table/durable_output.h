#pragma once

#include <cstdint>
#include <string>

#include "base/saved_bytes.h"

namespace windrow {

/// One checkpoint among all that there ever were.
struct CheckpointId {
  uint64_t lineage = 0;  ///< Drawn at random for a new folder, and kept by every resumed run.
  uint64_t number = 0;   ///< From 1, which is taken before any row.

  static void fields(auto& self, auto& archive) { archive(self.lineage, self.number); }
};

/// What lies behind sinks, as it takes part in checkpoints. The calls come one at a time, and
/// never during a write:
///
///   start        [has_published]  [check]  resume
///   checkpoint   prepare   (the checkpoint is stored)   publish
///
/// A run may die between any two. `saved` is what `prepare` returned for that checkpoint.
class DurableOutput {
 public:
  virtual ~DurableOutput() = default;

  /// Asked if the run died around `publish`. False if what was prepared is gone for good, so that
  /// the run must go on from the checkpoint before.
  virtual bool has_published(CheckpointId /*id*/, SavedBytes /*saved*/) { return true; }

  /// Throws a RunError if going on from this checkpoint would lose, repeat or overwrite anything.
  /// It changes nothing. At the first start `id.number` is 0 and `saved` is empty, here and below.
  virtual void check(CheckpointId id, SavedBytes saved) = 0;

  /// Undoes what came after the checkpoint, and finishes what its `publish` left undone.
  virtual void resume(CheckpointId id, SavedBytes saved) = 0;

  /// The run stops after the next checkpoint, so nothing should wait for more.
  virtual void wind_down() {}

  /// Makes all that was written safe, though not yet visible. The sinks are committed before the
  /// checkpoint that ends the job.
  virtual std::string prepare() = 0;

  virtual void publish(CheckpointId id) = 0;
};

}  // namespace windrow
