#pragma once

#include <optional>
#include <string_view>

#include "compute/window/shape.h"
#include "compute/window/trigger.h"

namespace windrow {

enum class PaneMode { kAccumulating, kDiscarding, kRetracting };

/// A job's windows, when they fire, and what their results hold.
struct WindowRules {
  WindowShape shape;
  bool gap_from_rows = false;  ///< Each row brings its own session gap; `shape.length` may be 0.
  bool closed_right = false;   ///< True if windows on a grid hold their end, and not their start.

  std::optional<Trigger> trigger;
  std::optional<Nanos> allowed_lateness;
  bool late_by_event = false;  ///< Any row behind the watermark is late, as Numaflow documents.
  PaneMode panes = PaneMode::kAccumulating;

  bool fill = false;  ///< True to also give results for a key's empty windows.
  /// Fills only windows that start within this of the key's last row.
  std::optional<Nanos> fill_for;

  /// A value, or a result, counts for later ones only for this long.
  std::optional<Nanos> stale_after;
  // These follow from the aggregates. Each is the name of one such function, or empty.
  std::string_view reads_previous_rows;  ///< Such as `rate`.
  std::string_view reads_other_results;  ///< `interpolate` if that is used, or else `locf`.
};

}  // namespace windrow
