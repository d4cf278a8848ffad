#pragma once

#include "engine/cell.h"
#include "engine/reference/steps.h"
#include "runtime/stats.h"

/// What windrow computes, said as plainly as it can be: one row and one step at a time, with every
/// row kept in every window. It shares no logic with the engine, so that it is a second opinion.
namespace windrow::reference {

struct LateRow {
  const Row* row;
  bool is_partly_late;
};

struct Outcome {
  Cells results;
  std::vector<LateRow> late_rows;
  std::vector<const Row*> bad_rows;
  bool has_overflow = false;  ///< True if the results end early, at a sum that does not fit.
  Stats stats;
  Sights sights;
};

/// Goes on to the end of input, even past rows at which the job would stop.
Outcome run(const Scenario& scenario);

}  // namespace windrow::reference
