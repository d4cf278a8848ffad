#pragma once

#include <chrono>

#include "time/instant.h"

namespace windrow {

/// A point on the monotonic clock, for time-outs and intervals.
using Moment = std::chrono::steady_clock::time_point;
inline Moment now() { return std::chrono::steady_clock::now(); }

/// The time of day, which processing time follows.
inline Instant wall_clock() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace windrow
