#pragma once

#include <deque>

#include "compute/window/results.h"
#include "exec/spill/block_list.h"

namespace windrow {

/// Sorted runs of results in a temporary file. They are written one after another, and then merged.
class ResultRuns {
 public:
  /// With `keeps_groups_whole`, `take` never stops inside a group.
  ResultRuns(const MemoryReservation& memory, size_t width, bool keeps_groups_whole);

  /// Adds a result to the current run.
  void add(const Results& results, size_t index);
  void end_run();
  void discard_run() { writing_ = {}; }

  /// As in WindowProcessor.
  bool take(Results& out, size_t enough);

 private:
  struct Run : BlockCursor {
    ResultHead head{};  ///< The loader is just past this.
  };

  /// Reads the run's next head, or returns false if it has ended.
  bool advance(Run& run);

  SpillFile file_;
  size_t block_bytes_;
  size_t width_;
  bool keeps_groups_whole_;
  bool has_panes_ = false;
  bool has_steps_ = false;
  BlockList writing_;
  ResultHead last_written_{};  ///< A result of the same group does not repeat the bounds.
  std::deque<Run> runs_;
  std::vector<Run*> heap_;  ///< The runs that have results left. The least head is on top.
};

}  // namespace windrow
