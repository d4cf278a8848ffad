// `run` processes a whole input at once, on as many threads as set("threads", ...) says, by default
// one per core. Any number of runs may be in progress at once.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "windrow/job.h"
#include "windrow/results.h"

namespace windrow::v1 {

struct Outcome {
  Results results;
  Results late_rows;      ///< Empty unless the job keeps late rows.
  Results rejected_rows;  ///< Empty unless the job keeps them. Includes bad results.
  Stats stats;

  /// How many results could not be computed, and were skipped under set("on-error", "skip").
  uint64_t bad_results() const;
};

/// A callback that is polled on the caller's thread, about twenty times a second. If it returns
/// true, the run throws Interrupted. If it throws, so does the run.
using ShouldStop = std::function<bool()>;

/// Runs the job on files or globs, in any format that the program reads.
Outcome run(const Job& job, const std::vector<std::string>& paths,
            const ShouldStop& should_stop = {});

/// Runs the job on record batches, without copying them. It takes ownership of the stream, even if
/// it throws. The stream's callbacks are called on other threads, one at a time.
Outcome run(const Job& job, ArrowArrayStream* stream, const ShouldStop& should_stop = {});

/// Record batches that a SQL script can use as a table.
struct NamedStream {
  std::string name;
  ArrowArrayStream* stream;
};

/// Runs a job from `Job::sql`, and gives the results of its last SELECT. The script may name files,
/// as in `FROM 'events.csv'`, and these `tables`, whose streams are taken as by `run`.
Outcome run_sql(const Job& job, const std::vector<NamedStream>& tables = {},
                const ShouldStop& should_stop = {});

}  // namespace windrow::v1
