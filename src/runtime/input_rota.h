#pragma once

#include <deque>
#include <set>

#include "runtime/batch.h"
#include "runtime/input_watermark.h"
#include "runtime/job.h"

namespace windrow {

/// One input during a run.
struct Lane {
  struct Pending {
    std::shared_ptr<Batch> batch;
    bool is_ready = false;
  };

  size_t index;
  std::string name;
  bool is_live;
  InputWatermark watermark;

  // For the one thread that reads it.
  std::unique_ptr<Source> source;
  bool is_being_read = false;
  bool is_read = false;

  std::deque<Pending> pending;
  size_t next_row = 0;  ///< In the first pending batch.
  uint64_t next_line = 0;
  std::string line_noun;
};

/// The rows that come next in the stream: some of one batch.
struct Portion {
  Lane* lane;
  std::shared_ptr<Batch> batch;  ///< Null when the lane has ended.
  size_t begin;
  size_t rows;
  Instant other_watermarks;  ///< The least of the other unfinished inputs.
};

/// Decides in which order the inputs' rows make one stream, and what to read ahead for it. The
/// order depends on the rows alone: inputs take turns, and the one whose watermark is lowest goes
/// next.
class InputRota {
 public:
  InputRota(const Job& job, const Inputs& inputs, size_t threads);

  /// A lane that is worth reading now, or null.
  Lane* lane_to_read();

  /// Nothing if the next rows are not ready. The portion before must have moved its lane's
  /// watermark.
  std::optional<Portion> next();

 private:
  bool can_read(const Lane& lane) const;

  std::deque<Lane> lanes_;
  bool takes_turns_;
  size_t threads_;

  Lane* current_;
  size_t rows_left_in_turn_;
  std::set<std::pair<Instant, size_t>> waiting_;  ///< The other unfinished lanes, by watermark.
};

}  // namespace windrow
