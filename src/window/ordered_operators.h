#pragma once

#include <memory>

#include "window/windowing.h"

namespace windrow {

// The windows whose bounds depend on the order of rows in time. Both hold each row back until the
// watermark has passed it.

std::unique_ptr<WindowOperator> make_trailing_operator(const Windowing& windowing,
                                                       Aggregates aggregates);

std::unique_ptr<WindowOperator> make_capped_session_operator(const Windowing& windowing,
                                                             Aggregates aggregates);

}  // namespace windrow
