#pragma once

#include <vector>

#include "engine/reference/calendar.h"
#include "engine/reference/pane.h"

namespace windrow::reference {

/// Where windows lie, and when the watermark is done with them.
class Bounds {
 public:
  Bounds(const WindowRules& rules, Sights& sights);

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
  std::vector<Interval> laid_from_epoch(Instant first, Instant last) const;
  /// These return the windows that start within `span`, and some around it.
  std::vector<Interval> sliding_on_wall_clock(Interval span) const;
  std::vector<Interval> cumulating_on_wall_clock(Interval span) const;

  const WindowRules& rules_;
  const WindowShape& shape_;
  Sights& sights_;
  /// The time between the starts of windows.
  const Duration step_;
  Calendar calendar_;
};

}  // namespace windrow::reference
