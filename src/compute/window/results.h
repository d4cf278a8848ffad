#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "compute/window/key.h"
#include "table/table.h"

namespace windrow {

/// The sort key of a result in the output.
struct ResultHead {
  /// The step that fired. It stays 0 if windows fire only at their end, since ends then give the
  /// order.
  uint32_t step;
  Interval window;
  Key key;

  /// Results of one step and one window are a group; they differ only in their keys.
  auto group() const { return std::tie(step, window.end, window.start); }

  friend bool operator<(const ResultHead& a, const ResultHead& b) {
    return a.group() == b.group() ? a.key < b.key : a.group() < b.group();
  }
};

enum class PaneTiming : uint8_t { kEarly, kOnTime, kLate };

/// Describes one of a window's results.
struct Pane {
  Interval window;  ///< For a retraction, the retracted window; the head has its successor's.
  int64_t index;
  PaneTiming timing;
  bool is_last;
  bool is_partial;  ///< Fixed at the firing, so that a retraction repeats it.
  bool is_retraction;
};

/// Results in output order, as parallel arrays.
struct Results {
  /// A block of results ends at about this size.
  static constexpr size_t kUsualBytes = size_t{1} << 20;

  Buffer<ResultHead> heads;
  std::vector<Pane> panes;     ///< Empty unless windows can fire more than once.
  std::vector<Column> values;  ///< One column for each aggregate.
  bool has_steps = false;      ///< True if the heads have steps even without panes.
  /// One of the windows that fired in a pause and have since received a row.
  std::optional<ResultHead> reopened;
  bool ends_inside_group = false;  ///< True if the next results go on with the last group.
  Arena arena;

  size_t bytes() const {
    return heads.size() * (sizeof(ResultHead) + values.size() * sizeof(Value)) + arena.bytes();
  }
};

}  // namespace windrow
