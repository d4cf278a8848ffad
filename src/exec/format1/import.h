#pragma once

// Format 1 saved either one window job, or a graph whose vertices passed messages.

#include "exec/saved_run.h"

namespace windrow::format1 {

/// Gives each operator of the plan its part of the state. The parts keep their bytes. For a graph,
/// the plan must pass messages along every edge, as the graph did. With an empty plan, each vertex
/// is one operator.
SavedRun import_run(SavedBytes state, const Plan& plan);

}  // namespace windrow::format1
