#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/phrase.h"
#include "time/instant.h"

namespace windrow {

/// A wall-clock reading, as the nanoseconds since that clock showed 1970-01-01 00:00.
using LocalTime = int64_t;

/// Which instant a repeated local time stands for where the order of the rows does not show it.
enum class RepeatedTime { kRefused, kEarlier, kLater };

/// A time zone's rules. Cheap to copy and safe to share between threads.
class Zone {
 public:
  /// A stretch of time over which the clocks do not jump.
  struct Period {
    Interval during;
    Nanos offset;  ///< Local time minus UTC.
  };

  /// The wall-clock readings from `first` up to `until`, which all have one offset.
  struct Readings {
    LocalTime first;
    LocalTime until;
    Nanos offset;
    Nanos repeat = 0;  ///< How far the clocks go back at `until`, repeating that much local time.
  };

  /// UTC.
  Zone() = default;

  /// An IANA name, `UTC`, `local`, or a fixed offset such as `+05:30`.
  /// Throws a UsageError that begins with `place`.
  static Zone named(std::string_view name, const Phrase& place);

  /// The installed zone of this name, in any letter case. Null if there is none.
  static const Zone* find(std::string_view name);

  /// How expressions that work in this zone read a repeated local time from text.
  RepeatedTime repeated_time() const { return repeated_time_; }
  void set_repeated_time(RepeatedTime choice) { repeated_time_ = choice; }

  bool is_utc() const { return rules_ == nullptr; }
  std::string name() const;

  Period period_at(Instant time) const;

  /// A repeated local time gives the earlier instant; a skipped one keeps the offset from before
  /// the jump. Like `to_local`, it saturates at kBeforeTime and kAfterTime.
  Instant to_instant(LocalTime local) const { return shift(local, -readings_at(local).offset); }
  LocalTime to_local(Instant time) const { return shift(time, period_at(time).offset); }

  /// The offset at which this zone's clocks show `local` under an abbreviation such as `BST`.
  std::optional<Nanos> offset_called(std::string_view abbreviation, LocalTime local) const;

  /// The range of local times around `local` to which `to_instant` applies the same offset.
  Readings readings_at(LocalTime local) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
  RepeatedTime repeated_time_ = RepeatedTime::kRefused;
};

}  // namespace windrow
