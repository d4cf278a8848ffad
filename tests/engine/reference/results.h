#pragma once

#include <string>
#include <vector>

#include "engine/cell.h"
#include "engine/reference/pane.h"

namespace windrow::reference {

/// Of a row's own columns, `assign` here gives only its label.
std::vector<std::string> result_columns(const Scenario& scenario);

/// The results of one step's panes, in their order. Those that do not fit are only counted.
std::vector<std::vector<Cell>> results_of(std::vector<Pane> panes, const Scenario& scenario,
                                          uint64_t& bad_results, Sights& sights);

}  // namespace windrow::reference
