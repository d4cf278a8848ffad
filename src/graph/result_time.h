#pragma once

#include "time/instant.h"

namespace windrow {

inline Instant whole_milliseconds(Instant time) {
  if (time == kAfterTime || time < kBeforeTime + kMillisecond) return time;
  return time - floor_mod(time, kMillisecond);
}

/// A window's results carry this time. So if all windows that end by W have given theirs, no later
/// result is behind `whole_milliseconds(W)`, and that is the watermark that their vertex passes on.
inline Instant result_time(Interval window) { return shift(window.end, -kMillisecond); }

/// `watermark`, held back by `lag` until the input ends.
inline Instant held_back(Instant watermark, Nanos lag) {
  return watermark == kAfterTime ? watermark : shift(watermark, -lag);
}

}  // namespace windrow
