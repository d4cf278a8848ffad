#pragma once

#include <algorithm>
#include <vector>

#include "time/instant.h"

namespace windrow {

/// Which stretch of time the input had covered during one turn. A window that reaches beyond it is
/// partial: it holds fewer rows than it would in a longer run.
struct Coverage {
  struct Lowered {
    size_t row;
    Instant start;
  };

  /// The first row's time. With no watermark it is the least time, which rows may go on lowering.
  Instant start = kAfterTime;
  std::vector<Lowered> lowered;
  /// The greatest time, in the turn that ends the input.
  Instant end = kAfterTime;

  bool is_partial(Interval window, size_t row) const {
    const auto after = std::ranges::upper_bound(lowered, row, {}, &Lowered::row);
    return window.start < (after == lowered.begin() ? start : after[-1].start) || window.end > end;
  }
};

}  // namespace windrow
