#pragma once

#include <vector>

#include "engine/reference/steps.h"
#include "time/cctz.h"

namespace windrow::reference {

/// Finds the boundaries of windows by listing readings of the wall clock and asking cctz when each
/// one occurred. It uses none of the product's code for grids, zones or dates.
class Calendar {
 public:
  Calendar(const WindowShape& shape, Sights& sights);

  /// True if steps of this length follow the wall clock: it is a calendar unit, or divides 24h.
  static bool is_on_wall_clock(const Duration& step);

  /// The greatest length that a duration can have, clock changes aside.
  static Nanos longest(const Duration& duration);

  /// Returns, in order, all boundaries of `step` from one before `span` to one after it.
  std::vector<Instant> boundaries(const Duration& step, Interval span) const;

  /// True if the clocks were changed during the window.
  bool changes_during(Interval window) const;

 private:
  /// Returns the reading of the wall clock at which the step with this number begins.
  cctz::civil_second reading_of(const Duration& step, int64_t number) const;

  const WindowShape& shape_;
  Sights& sights_;
  cctz::time_zone zone_;
};

}  // namespace windrow::reference
