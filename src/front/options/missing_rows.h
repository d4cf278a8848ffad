#pragma once

#include "exec/stats.h"
#include "front/options/arguments.h"

namespace windrow {

struct MissingRows {
  Phrase message;
  std::optional<Option> option;  ///< The option that keeps such rows, if one does.
};

/// Returns the warnings for the end of a run, so that no row is lost silently.
std::vector<MissingRows> missing_rows(const RunStats& stats, const Arguments& arguments);

}  // namespace windrow
