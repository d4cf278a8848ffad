#pragma once

#include <algorithm>

#include "time/instant.h"

namespace windrow {

/// When a key next needs attention if no row comes: once the watermark or the processing time
/// reaches these. The same pair also says how far the two have come.
struct Due {
  Instant watermark = kAfterTime;
  Instant clock = kAfterTime;

  bool is_reached_by(Due now) const { return watermark <= now.watermark || clock <= now.clock; }
  void lower_to(Due other) {
    watermark = std::min(watermark, other.watermark);
    clock = std::min(clock, other.clock);
  }
};

}  // namespace windrow
