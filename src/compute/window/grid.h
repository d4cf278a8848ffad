#pragma once

#include <cstdint>
#include <memory>

#include "compute/window/shape.h"
#include "time/instant.h"

namespace windrow {

/// A window's number on its grid. Neighbouring windows differ by one.
using WindowIndex = int64_t;

/// A maximal span of time whose instants all lie in the same windows, `first` to `last`.
struct Slice {
  Interval during;
  WindowIndex first;
  WindowIndex last;

  /// True for a gap between windows, which occurs if the slide exceeds the length.
  bool is_hole() const { return first > last; }
};

/// Windows whose bounds do not depend on the rows: fixed, sliding, cumulating and global ones.
/// They are numbered in the order of results, by end and then start, and as the number rises
/// neither bound falls. Safe to share between threads.
class Grid {
 public:
  virtual ~Grid() = default;

  /// `time` must lie in `usable_times()`.
  virtual Slice slice_at(Instant time) const = 0;

  /// The bounds of a window. `index` may range from the first window that holds a usable time to
  /// the one after the last, whose end is clamped to kAfterTime. The global window is number 0,
  /// from kBeforeTime to kAfterTime, and has none after it.
  virtual Interval window(WindowIndex index) const = 0;

  /// The most windows that hold one instant, clock changes aside. At least 1.
  virtual int64_t overlap() const = 0;

  /// False if no slice is a hole.
  virtual bool may_have_holes() const = 0;

  /// The times whose window bounds fit 64 bits.
  virtual Interval usable_times() const = 0;
};

/// True for a calendar unit, or a length that divides 24 hours. Such steps follow the wall clock.
bool is_wall_step(const Duration& step);

/// Makes the grid for a kind that has one. Throws a UsageError if length, slide and offset
/// conflict.
std::unique_ptr<const Grid> make_grid(const WindowShape& shape);

}  // namespace windrow
