#pragma once

#include "runtime/batch.h"
#include "window/steps.h"

namespace windrow {

/// Rows of the stream whose watermarks and fates are settled. Every shard goes through every turn.
struct Turn {
  std::shared_ptr<const Batch> batch;  ///< Null if its one row only moves time.
  size_t begin = 0;
  size_t rows = 0;
  uint64_t first_number = 0;

  // As in Steps.
  Buffer<Instant> watermarks;
  Buffer<Instant> clocks;
  Instant greatest_time = kBeforeTime;

  std::shared_ptr<Coverage> coverage;
};

}  // namespace windrow
