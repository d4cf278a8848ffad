#pragma once

#include <map>
#include <mutex>

#include "api/job_state.h"
#include "exec/run.h"
#include "io/columnar/block_table.h"
#include "windrow/results.h"

namespace windrow::detail {

struct ResultsState {
  static const ResultsState& of(const v1::Results& results) { return *results.state_; }
  static v1::Results publish(BlockTable table, uint64_t bad_results = 0);

  BlockTable table;
  uint64_t bad_results = 0;  ///< The count for a whole run. The ABI has no room for it in Outcome.

  // Lists in their public form, made when they are first asked for.
  mutable std::mutex mutex;
  mutable std::map<std::pair<size_t, size_t>, v1::Value> lists;
  mutable Arena arena;
};

ArrayStyle array_style_of(const JobState& job);

/// The sinks that collect a job's results, late rows and rejected rows.
struct KeptTables {
  explicit KeptTables(const ArrayStyle& style) : results(style), late(style), rejected(style) {}

  Logs logs_for(const JobState& job);

  BlockSink results;
  BlockSink late;
  BlockSink rejected;
};

v1::Stats to_public(const Stats& stats);

/// Sends the notices about lost rows. Call it at the end of the input.
void tell_of_missing_rows(const RunStats& stats, const JobState& job);

}  // namespace windrow::detail
