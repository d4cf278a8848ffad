#pragma once

// What reaches across a window's edge, worked out from all of a key's rows and results.

#include <map>

#include "engine/reference/bounds.h"

namespace windrow::reference {

/// True if the job has `increase`, `rate` or `time_weighted_mean`.
bool reads_previous_rows(const Scenario& scenario);

class Series {
 public:
  Series(const Scenario& scenario, const Bounds& bounds, Sights& sights)
      : scenario_(scenario), bounds_(bounds), sights_(sights) {}

  void add(const Key& key, const Event& event);

  /// Sets `series_cells` in one step's panes. Returns those that need not wait, and those of
  /// earlier steps whose wait is over.
  std::vector<Pane> complete(std::vector<Pane> panes, const Moment& now);

 private:
  /// A key's windows so far, in order, each with the mean of its values.
  using Means = std::vector<std::pair<Interval, Cell>>;

  Instant stale_from(Instant time) const;
  void add_counter(Pane& pane);
  Cell time_weighted_mean(const Pane& pane);
  std::optional<Cell> interpolated(const Pane& pane, const Moment& now);
  /// The latest mean up to the pane's that is not null, unless it is stale.
  const Means::value_type* latest_mean(const Pane& pane);

  const Scenario& scenario_;
  const Bounds& bounds_;
  Sights& sights_;
  std::map<Key, std::vector<Event>> values_;  ///< The rows that have a value, in time order.
  std::map<Key, Means> means_;
  std::vector<Pane> waiting_;
};

}  // namespace windrow::reference
