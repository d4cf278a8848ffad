#pragma once

#include <cstdint>
#include <string>

#include "base/saved_bytes.h"

namespace windrow {

/// Identifies a checkpoint uniquely, across all jobs and runs.
struct CheckpointId {
  uint64_t lineage = 0;  ///< Drawn at random for a new folder, and kept by every resumed run.
  uint64_t number = 0;   ///< Counts from 1. The first checkpoint is taken before any row.

  static void fields(auto& self, auto& archive) { archive(self.lineage, self.number); }
};

/// The checkpoint protocol of the output behind one or more sinks. Calls come one at a time, and
/// never during a write:
///
///   start        [has_published]  [check]  resume
///   checkpoint   prepare   (the checkpoint is stored)   publish
///
/// A run may die between any two. `saved` is what `prepare` returned for that checkpoint.
class DurableOutput {
 public:
  virtual ~DurableOutput() = default;

  /// Called if the run died around `publish`. Returns false if the prepared output is lost, so that
  /// the run must resume from the previous checkpoint.
  virtual bool has_published(CheckpointId /*id*/, SavedBytes /*saved*/) { return true; }

  /// Throws a RunError if resuming from this checkpoint would lose, repeat or overwrite anything.
  /// It changes nothing. On the first start, here and in `resume`, `id.number` is 0 and `saved` is
  /// empty.
  virtual void check(CheckpointId id, SavedBytes saved) = 0;

  /// Undoes what came after the checkpoint, and finishes what its `publish` left undone.
  virtual void resume(CheckpointId id, SavedBytes saved) = 0;

  /// Announces that the run stops after the next checkpoint, so nothing should wait for more rows.
  virtual void wind_down() {}

  /// Makes all writes durable, though not yet visible. The sinks are committed before the job's
  /// final checkpoint.
  virtual std::string prepare() = 0;

  virtual void publish(CheckpointId id) = 0;

  /// False if `prepare` has left nothing to publish. If no output has anything, `publish` may be
  /// skipped, and writes go on while the checkpoint is stored.
  virtual bool must_publish() const { return true; }
};

}  // namespace windrow
