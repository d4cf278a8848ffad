#pragma once

#include <map>

#include "api/job_state.h"
#include "exec/run.h"
#include "io/columnar/arrow_rows.h"

namespace windrow::detail {

/// What a script is run with.
struct ScriptRun {
  const JobState& job;
  std::map<std::string, BatchStream>& tables;  ///< The caller's own tables, by their names.
  Sink& results;
  Logs logs;
  RunOptions options;
  std::function<bool()> is_stopping;
};

/// Runs a job's script to the end of its tables. For EXPLAIN, the results are the plan's lines.
RunStats run_script(const ScriptRun& run);

}  // namespace windrow::detail
