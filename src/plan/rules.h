#pragma once

// The checks of a plan that do not need its input. Each throws a UsageError.

#include "compute/window/windowing.h"
#include "plan/job.h"

namespace windrow {

/// Checks the node's options against one another, and gives its windows.
Windowing checked_windowing(const WindowNode& window, const JobRules::Limits& limits);

/// `triggers_use_clock` says whether a later window has a trigger that waits for processing time.
void check_watermark(const WatermarkNode& source, bool triggers_use_clock);

/// Checks all options of a job, and gives its windows.
Windowing checked_windowing(const Job& job);

/// Rejects windows that would never give a result on unbounded input.
void refuse_endless_silence(const WindowNode& window, bool has_watermark);

/// Rejects a node on unbounded input whose waiting results could hold up a later stage for ever.
void refuse_endless_wait(const Plan& plan, const PlanNode& node);

/// The strongest dependence on event time among the node's aggregates.
TimeUse time_use_of_aggregates(const WindowNode& window, size_t max_depth);

/// How much the windows after an EventTime node depend on the times that it gives.
TimeUse time_use_after(const Plan& plan, NodeIndex event_time);

}  // namespace windrow
