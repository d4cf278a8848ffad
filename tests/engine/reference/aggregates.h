#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "engine/cell.h"
#include "engine/reference/pane.h"

namespace windrow::reference {

/// Thrown for a sum of integers that does not fit 64 bits.
struct Overflow : std::exception {};

struct Aggregate {
  std::string name;
  std::string call;  ///< As in `--agg`. A row's value is in column `v`.
  /// Works it out from all of a pane's rows, which are in time order. It is unset for those that
  /// series.h works out.
  std::function<Cell(const std::vector<Event>&)> of;
};

const std::vector<Aggregate>& all_aggregates();
const Aggregate& aggregate_named(std::string_view name);

}  // namespace windrow::reference
