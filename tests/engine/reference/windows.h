#pragma once

#include <memory>
#include <vector>

#include "engine/reference/bounds.h"
#include "engine/reference/pane.h"

namespace windrow::reference {

/// All keys' windows, with their rows. Each call is one step, and returns its panes in no order.
class Windows {
 public:
  virtual ~Windows() = default;

  /// True if a row comes too late for a window that it opens.
  virtual bool misses(const Event& event, Interval window, const Moment& now) const = 0;

  virtual std::vector<Pane> add(const Key& key, const Event& event,
                                const std::vector<Interval>& windows, const Moment& now) = 0;
  virtual std::vector<Pane> move_time(const Moment& before, const Moment& now) = 0;
  /// Fires what would be due if the watermark were at `time`, but lets no window expire. Windows
  /// without pane columns are given whether or not an earlier pause gave them.
  virtual std::vector<Pane> pause(const Moment& now, Instant time) = 0;
};

/// Trailing windows and capped sessions, which take rows in time order.
std::unique_ptr<Windows> make_ordered_windows(const WindowShape& shape, const Bounds& bounds,
                                              Sights& sights);

/// Every other kind, which takes rows as they come and fires by a trigger.
std::unique_ptr<Windows> make_triggered_windows(const WindowRules& rules, const Bounds& bounds,
                                                Sights& sights);

}  // namespace windrow::reference
