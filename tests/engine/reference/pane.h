#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "engine/cell.h"
#include "engine/reference/steps.h"

namespace windrow::reference {

/// A row that has a time.
struct Event {
  Instant time;
  size_t arrival;  ///< Rises in the order in which rows are read.
  const Row* row;
  std::optional<Number> value;  ///< The row's `v`, after any lets.
};

/// By time, then input order.
inline std::vector<Event> in_time_order(std::vector<Event> events) {
  std::ranges::sort(events, {}, [](const Event& e) { return std::pair(e.time, e.arrival); });
  return events;
}

/// What one window gave at one firing.
struct Pane {
  Key key;
  Interval bounds;
  std::vector<Event> events;  ///< In time order.
  Moment fired_at;

  int64_t index = 0;
  std::string_view timing = "on_time";
  bool is_last = true;
  std::vector<Pane> replaced;
  std::map<std::string, Cell>
      series_cells;  ///< By the aggregates' names. One that is missing is null.

  bool is_partial() const {
    return bounds.start < fired_at.covered.start || bounds.end > fired_at.covered.end;
  }

  /// The order of one step's results.
  bool operator<(const Pane& other) const {
    return std::tie(bounds.end, bounds.start, key) <
           std::tie(other.bounds.end, other.bounds.start, other.key);
  }
};

}  // namespace windrow::reference
