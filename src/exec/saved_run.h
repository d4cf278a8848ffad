#pragma once

#include "exec/checkpointer.h"
#include "exec/saved_partitions.h"
#include "exec/stats.h"
#include "plan/plan.h"

namespace windrow {

/// An operator's state in a checkpoint.
struct SavedOperator {
  std::string id;  ///< The id of the operator's node.
  Stats stats;
  std::vector<std::string> parts;
  std::optional<Instant> watermark;  ///< Set if it makes one, or closes windows by one.
  OperatorIdentity identity;

  static void fields(auto& self, auto& archive) {
    archive(self.id, self.stats, self.parts, self.watermark, self.identity);
  }
};

/// A job's state in a checkpoint. All but `partitions` is empty before the run has begun.
struct SavedRun {
  std::vector<SavedPartition> partitions;
  std::string idleness;
  std::vector<SavedOperator> operators;
  uint32_t format = 0;  ///< The format of the checkpoint that it was restored from, if any.
  std::optional<Format1Job> format_1_job;  ///< Set if that is 1.

  /// Pairs one of the saved strings above with its format, for a Loader.
  SavedBytes part(std::string_view bytes) const { return {bytes, format}; }
  /// Null if there is no such operator.
  const SavedOperator* find(const std::string& id) const;
  std::vector<SavedBytes> parts_of(const std::string& id) const;
  std::vector<SavedBytes> parts_of(const SavedOperator& one) const;

  /// True if a row has been read.
  bool has_rows() const;
  /// True if a position lies within an input, and is kept as a number of rows.
  bool counts_rows() const;
  /// The greatest event time that any input's watermark has trusted.
  Instant greatest_time() const;
  InputWatermark watermark_of(const SavedPartition& partition) const;

  static void fields(auto& self, auto& archive) {
    archive(self.partitions, self.idleness, self.operators);
  }
};

/// Reads a checkpoint's state. Only format 1 needs `plan`: see format1::import_run.
SavedRun load_run(SavedBytes state, const Plan& plan);

/// Loads `run` from the newest checkpoint, if there is any, and starts the inputs from there.
/// Returns how far the job had come.
RunStage restore_run(const Plan& plan, InputSet& inputs, Checkpointer* checkpoints, SavedRun& run);

}  // namespace windrow
