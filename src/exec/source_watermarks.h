#pragma once

#include "exec/input_scheduler.h"
#include "exec/source_set.h"

namespace windrow {

/// Computes how far each source's own inputs let its watermark advance. All inputs are scheduled in
/// one order, whichever source they belong to.
class SourceWatermarks {
 public:
  /// All arguments must outlive this.
  SourceWatermarks(InputScheduler& scheduler, const SourceSet& inputs)
      : input_scheduler_(scheduler), inputs_(inputs) {}

  /// Returns the row range as each source sees it. Only the source that it came from gets the rows.
  std::vector<RowRange> split(RowRange next);

 private:
  Instant least_watermark(size_t source, const InputPartition* but) const;
  Instant greatest_time(size_t source) const;
  void step_idle_partitions(size_t source);

  InputScheduler& input_scheduler_;
  const SourceSet& inputs_;
  /// The watermark of the inputs that are not idle. Idle inputs advance with it.
  Instant busy_watermark_ = kBeforeTime;
  std::vector<Moment> stepped_at_;  ///< When each partition's idle watermark last stepped.
};

}  // namespace windrow
