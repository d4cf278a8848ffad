#pragma once

#include <optional>
#include <span>
#include <string>

#include "time/instant.h"
#include "time/zone.h"

namespace windrow {

/// A row whose local time the clocks showed twice, because they went back.
struct RepeatedRow {
  Instant earlier;
  Nanos repeat;                 ///< How much later the other instant is.
  std::string key;              ///< Identifies the series that the row belongs to.
  std::optional<Instant> time;  ///< The instant that is meant, once that is known.

  Instant later() const { return earlier + repeat; }
  /// Returns whichever of the row's two instants is close to `other`, if either is.
  std::optional<Instant> close_to(Instant other) const;
};

/// The time just before or after a run of repeated rows, and how many consecutive rows have it.
struct AdjacentTime {
  Instant time = kBeforeTime;
  uint64_t rows = 0;  ///< 0 at the start and at the end of the input.

  static void fields(auto& self, auto& archive) { archive(self.time, self.rows); }
};

/// Sets the `time` of each of these consecutive rows whose instant follows from the input being
/// oldest first or newest first.
void resolve_repeated_rows(AdjacentTime before, std::span<RepeatedRow> rows, AdjacentTime after);

}  // namespace windrow
