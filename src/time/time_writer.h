#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "time/instant.h"
#include "time/zone.h"

namespace windrow {

/// How times are written in results.
struct TimeStyle {
  /// If set, a count of this unit since 1970, with a fraction where the value needs one. Otherwise
  /// RFC 3339 in `zone`, with 0, 3, 6 or 9 fraction digits.
  std::optional<Nanos> epoch_unit;
  Zone zone;
};

/// Writes instants, quickest when each is near the one before. For one thread.
class TimeWriter {
 public:
  /// Room that `write` may use.
  static constexpr size_t kRoom = 48;

  explicit TimeWriter(TimeStyle style);

  /// Returns the end of what it wrote.
  char* write(char* out, Instant time);

 private:
  TimeStyle style_;
};

/// RFC 3339, for messages.
std::string format_time(Instant time, const Zone& zone = {});

}  // namespace windrow
