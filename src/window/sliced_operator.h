#pragma once

#include <memory>

#include "window/windowing.h"

namespace windrow {

/// For windows on a grid that fire once, at their end. A row costs one update of one slice, and a
/// result about three merges, whatever the overlap.
std::unique_ptr<WindowOperator> make_sliced_operator(const Windowing& windowing,
                                                     Aggregates aggregates);

}  // namespace windrow
