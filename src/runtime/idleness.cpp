#include "runtime/idleness.h"

namespace windrow {

Instant Idleness::least_watermark(const std::deque<Lane>& lanes, const Lane* but) const {
  Instant least = kAfterTime;
  for (const Lane& lane : lanes) {
    if (&lane != but && !lane.has_ended && !is_idle(lane))
      least = std::min(least, lane.watermark.value());
  }
  return least;
}

Instant Idleness::watermark(const std::deque<Lane>& lanes) {
  if (const Instant least = least_watermark(lanes); least != kAfterTime) return least;
  // It starts from the foremost lane, or else the order in which they fell idle would matter.
  Instant foremost = reached_;
  Moment from = Moment::min();
  Moment until = Moment::max();
  for (const Lane& lane : lanes) {
    foremost = std::max(foremost, lane.watermark.value());
    if (lane.has_ended || !is_idle(lane)) continue;
    from = std::max(from, idle_from(lane));
    until = std::min(until, lane.quiet_until);
  }
  if (foremost == kBeforeTime || until == Moment::max()) return kBeforeTime;
  if (from != all_idle_from_) {
    all_idle_from_ = from;
    stood_at_ = foremost;
  }
  const Nanos passed = std::chrono::nanoseconds(until - from).count();
  reached_ = std::clamp(shift(stood_at_, passed), foremost, std::max(foremost, kAfterTime - 1));
  return std::min(reached_, kAfterTime - 1);
}

}  // namespace windrow
