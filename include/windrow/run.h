// A whole input at once, on as many threads as set("threads", ...) says: by default one for each
// core. Any number of runs may go on at a time.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "windrow/job.h"
#include "windrow/results.h"

namespace windrow::v1 {

struct Outcome {
  Results results;
  Results late_rows;      ///< If the job keeps them.
  Results rejected_rows;  ///< Likewise, and the bad results among them.
  Stats stats;

  /// How many results could not be computed, and were skipped under set("on-error", "skip").
  uint64_t bad_results() const;
};

/// Asked on the caller's thread, some twenty times a second. If it says true, the run throws
/// Interrupted; if it throws, so does the run.
using ShouldStop = std::function<bool()>;

/// From files or globs, in any format that the program reads.
Outcome run(const Job& job, const std::vector<std::string>& paths,
            const ShouldStop& should_stop = {});

/// From record batches, which are not copied. It takes the stream over, even if it throws. The
/// stream's callbacks are called on other threads, one at a time.
Outcome run(const Job& job, ArrowArrayStream* stream, const ShouldStop& should_stop = {});

}  // namespace windrow::v1
