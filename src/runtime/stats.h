#pragma once

#include <cstdint>

namespace windrow {

/// What became of every row.
struct Stats {
  uint64_t used = 0;
  uint64_t filtered = 0;
  uint64_t late = 0;
  uint64_t rejected = 0;
  uint64_t unassigned = 0;

  uint64_t partly_late = 0;  ///< Used rows that missed a window.
  uint64_t markers = 0;      ///< Rows that only moved time. They do not count as read.
  uint64_t results = 0;
  uint64_t bad_results = 0;  ///< Results that were left out, since they could not be computed.

  uint64_t read() const { return used + filtered + late + rejected + unassigned; }

  static void fields(auto& self, auto& archive) {
    archive(self.used, self.filtered, self.late, self.rejected, self.unassigned, self.partly_late,
            self.markers, self.results);
    if constexpr (requires { archive.format(); }) {
      if (archive.format() < 2) return;
    }
    archive(self.bad_results);
  }
};

}  // namespace windrow
