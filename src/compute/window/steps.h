#pragma once

#include <cstdint>
#include <span>

#include "compute/aggregate/aggregate.h"
#include "compute/window/coverage.h"
#include "compute/window/key.h"

namespace windrow {

/// A batch of rows in stream order, with the watermark and the clock at each row. Rows that are not
/// events only advance time; the end of input is one such row.
struct Steps {
  size_t rows = 0;

  /// The rows that this operator adds, ascending. Each lies in a window that has not expired.
  std::span<const uint32_t> events;

  // The values, keys, hashes and gaps are indexed by position in `events`.
  RowValues values;
  const Key* keys = nullptr;
  const uint32_t* hashes = nullptr;
  const Nanos* gaps = nullptr;  ///< Null unless each row has its own session gap.

  /// The watermark before each row and after the last, so `rows + 1` values. It never decreases.
  const Instant* watermarks = nullptr;
  /// The processing time at each row, which never decreases. Null if no trigger needs it.
  const Instant* clocks = nullptr;

  /// The greatest time of any event so far, of any key.
  Instant greatest_time = kBeforeTime;
  const Coverage* coverage = nullptr;
  /// A key's filling ends at an empty window that starts in this span.
  Interval unfilled{};

  /// In a pause, when all inputs are idle, this is how far the wall clock has moved time on.
  /// Windows that end by then fire after the last row, but do not expire. Such steps have no
  /// events.
  Instant pause_time = kBeforeTime;

  bool is_pause() const { return pause_time != kBeforeTime; }
  /// The least time of the events, or kAfterTime.
  Instant least_time() const {
    return events.empty() ? kAfterTime : std::ranges::min(std::span(values.times, events.size()));
  }
};

/// What happens for each row, in this order.
enum class Phase : uint32_t { kClockMoves, kRowIsAdded, kWatermarkMoves };

/// Numbers the steps of one `Steps` in order.
constexpr uint32_t step_of(size_t row, Phase phase) {
  return static_cast<uint32_t>(row) * 3 + static_cast<uint32_t>(phase);
}
constexpr size_t row_of(uint32_t step) { return step / 3; }

}  // namespace windrow
