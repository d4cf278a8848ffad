#pragma once

// What passes from one operator to the next.
//
// A run proceeds in rounds. Each takes some rows of one input, or an advance of time, through the
// whole plan. Within a round, every row and every advance of time has the step of the input row
// that caused it. Operators keep that order, so the output is as if each row went through the plan
// alone, however the rows were split into rounds and batches.

#include <memory>

#include "compute/window/steps.h"
#include "exec/batch.h"

namespace windrow {

struct RowRange;

/// A step within a round. Input row r has the steps `step_of(r + 1, phase)`.
using Step = uint32_t;
constexpr Step kBeforeRows = step_of(0, Phase::kWatermarkMoves);
constexpr Step kAfterRows = UINT32_MAX - 1;
constexpr Step kEndOfRound = UINT32_MAX;

/// A position in the total order of everything that happens in a run.
struct StreamPosition {
  uint64_t round = 0;
  Step step = 0;

  auto operator<=>(const StreamPosition&) const = default;
};

/// An advance of time, which follows the rows of the same step. Neither time ever decreases.
struct Mark {
  Step step;
  Instant watermark;
  Instant clock = kBeforeTime;  ///< Processing time is carried only if a trigger waits for it.
};

/// The part of a round that a packet covers.
struct RoundPart {
  uint64_t round = 0;
  std::vector<Mark> marks;      ///< In order, at most one for each step, and all before `frontier`.
  Step frontier = kEndOfRound;  ///< No later row or mark of the round has a step below this.
  /// How far the wall clock has moved time on while all inputs are idle. It comes after all else,
  /// and fires windows without letting them expire.
  Instant pause_time = kBeforeTime;
  Instant arrival = kBeforeTime;  ///< When the round's rows were read, on the wall clock.
  /// The rows that the source read. Valid until the source's Watermark node has ended the round.
  const RowRange* range = nullptr;

  bool ends_round() const { return frontier == kEndOfRound; }
  StreamPosition end() const {
    return ends_round() ? StreamPosition{round + 1, 0} : StreamPosition{round, frontier};
  }

  /// The same part, with no marks.
  RoundPart without_marks() const { return {round, {}, frontier, pause_time, arrival, range}; }
  void add_mark(const Mark& mark) {
    if (!marks.empty() && marks.back().step >= mark.step) marks.pop_back();
    marks.push_back(mark);
  }
  /// Splits off what comes before the marks of `step`.
  RoundPart take_until(Step step) {
    const auto rest = std::ranges::lower_bound(marks, step, {}, &Mark::step);
    RoundPart first{round, {marks.begin(), rest}, step, kBeforeTime, arrival, range};
    marks.erase(marks.begin(), rest);
    return first;
  }
};

/// A range of rows from a batch that was prepared for the receiving operator, and advances of time.
struct Packet : RoundPart {
  std::shared_ptr<Batch> batch;  ///< Null if only time advances.
  size_t begin = 0;
  size_t rows = 0;

  size_t end_row() const { return begin + rows; }
  Step step_at(size_t row) const {
    return batch->steps.empty() ? step_of(row - begin + 1, Phase::kRowIsAdded) : batch->steps[row];
  }

  /// Calls `take(row)` for each row of the batch and `move(mark)` for each mark, in order.
  void walk(const auto& take, const auto& move) const {
    size_t row = begin;
    for (const Mark& mark : marks) {
      for (; row < end_row() && step_at(row) <= mark.step; ++row) take(row);
      move(mark);
    }
    for (; row < end_row(); ++row) take(row);
  }
};

/// True if `rows` lists each row of the batch once, in order.
inline bool is_whole_batch(std::span<const uint32_t> rows, const Batch& batch) {
  if (rows.size() != batch.size()) return false;
  uint32_t differences = 0;
  for (size_t at = 0; at < rows.size(); ++at) differences |= rows[at] ^ static_cast<uint32_t>(at);
  return differences == 0;
}

}  // namespace windrow
