#pragma once

#include <algorithm>
#include <chrono>

#include "table/source.h"

namespace windrow {

/// Patience that is used up as time passes, however much comes meanwhile.
class Grace {
 public:
  explicit Grace(Patience length) : end_(Clock::now() + length) {}

  Patience left() const {
    return std::max(Patience{0}, std::chrono::ceil<Patience>(end_ - Clock::now()));
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point end_;
};

}  // namespace windrow
