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

  uint64_t read() const { return used + filtered + late + rejected + unassigned; }

  static void fields(auto& self, auto& archive) {
    archive(self.used, self.filtered, self.late, self.rejected, self.unassigned, self.partly_late,
            self.markers, self.results);
  }
};

}  // namespace windrow
