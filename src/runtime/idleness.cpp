#include "runtime/idleness.h"

namespace windrow {

Instant Idleness::least_watermark(const std::deque<Lane>& lanes, const Lane* but) const {
  Instant least = kAfterTime;
  for (const Lane& lane : lanes) {
    if (&lane != but && !lane.has_ended && !lane.is_finder && !is_idle(lane))
      least = std::min(least, lane.watermark.value());
  }
  return least;
}

bool Idleness::is_pause(const std::deque<Lane>& lanes) const {
  return after_ && std::ranges::all_of(
                       lanes, [&](const Lane& lane) { return lane.has_ended || is_idle(lane); });
}

void Idleness::note_rows(std::deque<Lane>& lanes) const {
  if (!is_pause(lanes)) return;
  for (Lane& lane : lanes) {
    if (!lane.has_ended) lane.quiet_since = lane.quiet_until;
  }
}

Instant Idleness::pause_time(const std::deque<Lane>& lanes) {
  if (!is_pause(lanes)) return kBeforeTime;
  // It starts from the foremost lane, or else the order in which they fell idle would matter.
  Instant foremost = kBeforeTime;
  Instant foremost_in_future = kBeforeTime;
  Moment from = Moment::min();
  Moment until = Moment::max();
  for (const Lane& lane : lanes) {
    Instant& greatest = lane.watermark.is_in_future() ? foremost_in_future : foremost;
    greatest = std::max(greatest, lane.watermark.value());
    if (lane.has_ended) continue;
    from = std::max(from, idle_from(lane));
    until = std::min(until, lane.quiet_until);
  }
  if (foremost == kBeforeTime) foremost = foremost_in_future;
  if (foremost == kBeforeTime || until == Moment::max()) return kBeforeTime;
  // Rows that have moved the watermark know better than the clock did where time stands.
  if (foremost != origin_) origin_ = reached_ = stood_at_ = foremost;
  if (from != all_idle_from_) {
    all_idle_from_ = from;
    stood_at_ = reached_;
  }
  const Nanos passed = std::chrono::nanoseconds(until - from).count();
  reached_ = std::min(std::max(reached_, shift(stood_at_, passed)), kAfterTime - 1);
  return reached_;
}

}  // namespace windrow
