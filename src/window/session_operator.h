#pragma once

#include <memory>

#include "window/windowing.h"

namespace windrow {

/// For sessions of any length that fire once, at their end.
std::unique_ptr<WindowOperator> make_session_operator(const Windowing& windowing,
                                                      Aggregates aggregates);

}  // namespace windrow
