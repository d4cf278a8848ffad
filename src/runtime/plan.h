#pragma once

#include "runtime/job.h"
#include "runtime/result_plan.h"
#include "runtime/row_plan.h"
#include "window/windowing.h"

namespace windrow {

/// The job's windows. Throws a UsageError if any of its options do not fit together.
Windowing checked_windowing(const Job& job);

/// How much the job depends on event time.
TimeUse time_use_of(const Job& job);

/// A job, checked and bound to the columns of its inputs. Nothing in it changes during the run.
struct Plan {
  /// Tells `inputs` which columns to read. `described` must outlive the plan.
  Plan(const Job& described, Inputs& inputs);

  const Job& job;
  const Windowing windowing;
  RowPlan rows;
  const ResultPlan results;
  const std::vector<Type> row_types;  ///< The type of each column of a batch.
  const Schema schema;                ///< The columns of the results.

  /// True if a trigger waits for processing time.
  bool triggers_use_clock() const;
  /// True if time passes whether or not rows come.
  bool uses_wall_clock() const {
    return !job.clock_field && (job.processing_time || triggers_use_clock());
  }
};

}  // namespace windrow
