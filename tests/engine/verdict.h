#pragma once

#include <string>

#include "engine/reference/reference.h"

namespace windrow {

/// Runs the scenario in the engine, tuned in several ways that `seed` picks. Says how a run departs
/// from what the reference expects or from another run, and how to see that again. Empty if none
/// does.
std::string find_fault(const Scenario& scenario, const reference::Outcome& expected, uint64_t seed);

}  // namespace windrow
