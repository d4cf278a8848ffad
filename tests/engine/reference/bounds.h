#pragma once

#include <memory>
#include <vector>

#include "engine/reference/pane.h"
#include "window/grid.h"

namespace windrow::reference {

/// Where windows lie, and when the watermark is done with them.
class Bounds {
 public:
  explicit Bounds(const WindowRules& rules);

  /// The windows that a row opens by itself, before any merging.
  std::vector<Interval> opened_by(const Event& event) const;

  /// The fixed, sliding or cumulating windows that hold any time from `first` to `last`.
  std::vector<Interval> laid_over(Instant first, Instant last) const;

  /// The watermark at which a window is on time: the first time that it does not reach.
  Instant due(Interval window) const;
  bool comes_due(Interval window, const Moment& before, const Moment& now) const {
    return before.watermark < due(window) && due(window) <= now.watermark;
  }
  /// The watermark at which it expires.
  Instant expiry(Interval window) const;

  /// True if two sessions of one key are one.
  bool join(Interval a, Interval b) const { return a.start < due(b) && b.start < due(a); }

 private:
  std::vector<Interval> laid_on_wall_clock(Instant first, Instant last) const;

  const WindowRules& rules_;
  const WindowShape& shape_;
  std::unique_ptr<const Grid>
      wall_clock_;  ///< Only in a zone. It has brute-force tests of its own.
};

}  // namespace windrow::reference
