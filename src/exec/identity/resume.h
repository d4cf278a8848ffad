#pragma once

#include "exec/dataflow.h"
#include "exec/identity/plan_identity.h"

namespace windrow {

/// Binds the dataflow, and hands it the state in `run`, which had come to `stage`. Throws a
/// RunError if that is of another job, or if the job has changes that were not allowed.
void bind_to_state(Dataflow& dataflow, PlanIdentity& identity, const Connectors& connectors,
                   const RunOptions& options, RunStage stage, SavedRun& run);

}  // namespace windrow
