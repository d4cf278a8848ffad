#pragma once

#include <memory>

#include "window/windowing.h"

namespace windrow {

/// For windows that can fire more than once. Each has a state and a trigger of its own, so a row
/// costs one update for every window that holds it.
std::unique_ptr<WindowOperator> make_triggered_operator(const Windowing& windowing,
                                                        Aggregates aggregates);

}  // namespace windrow
