#pragma once

#include <absl/time/internal/cctz/include/cctz/time_zone.h>

namespace windrow {

/// The zone library, which Abseil holds. Its wrapper absl::Time would load eight more shared
/// libraries at each start, and would take `infinite-future` for a time.
namespace cctz = absl::time_internal::cctz;

}  // namespace windrow
