#pragma once

#include "runtime/lane.h"

namespace windrow {

/// Which inputs hold the watermark when some have nothing to read. It goes by what reads have
/// found, and never by the clock alone, so a backlog, a lost connection or a stalled run makes no
/// input idle.
class Idleness {
 public:
  explicit Idleness(std::optional<Nanos> after) : after_(after) {}

  bool is_idle(const Lane& lane) const {
    return after_ && lane.has_nothing() && lane.quiet_since &&
           lane.quiet_until - *lane.quiet_since >= std::chrono::nanoseconds(*after_);
  }

  /// The least watermark of the unfinished lanes that are not idle, `but` aside.
  Instant least_watermark(const std::deque<Lane>& lanes, const Lane* but = nullptr) const;

  /// Where the watermark is while no row comes. Some lane must be unfinished.
  Instant watermark(const std::deque<Lane>& lanes);

  static void fields(auto& self, auto& archive) { archive(self.reached_); }

 private:
  Moment idle_from(const Lane& lane) const {
    return *lane.quiet_since + std::chrono::nanoseconds(*after_);
  }

  std::optional<Nanos> after_;
  Instant reached_ = kBeforeTime;  ///< By the passing of time.

  // The latest stretch in which all were idle: when it began, and where the watermark stood.
  Moment all_idle_from_;
  Instant stood_at_ = kBeforeTime;
};

}  // namespace windrow
