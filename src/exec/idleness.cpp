#include "exec/idleness.h"

namespace windrow {

Instant Idleness::least_watermark(const std::deque<InputPartition>& partitions,
                                  const InputPartition* but) const {
  Instant least = kAfterTime;
  for (const InputPartition& partition : partitions) {
    if (&partition != but && !partition.has_ended && !partition.is_finder && !is_idle(partition))
      least = std::min(least, partition.watermark.value());
  }
  return least;
}

bool Idleness::is_pause(const std::deque<InputPartition>& partitions) const {
  return std::ranges::all_of(partitions, [&](const InputPartition& partition) {
    return partition.has_ended || is_idle(partition);
  });
}

void Idleness::note_rows(std::deque<InputPartition>& partitions) const {
  if (!is_pause(partitions)) return;
  for (InputPartition& partition : partitions) {
    if (!partition.has_ended) partition.quiet_since = partition.quiet_until;
  }
}

Instant Idleness::pause_time(const std::deque<InputPartition>& partitions) {
  if (!is_pause(partitions)) return kBeforeTime;
  // Starts from the greatest watermark, so that the order in which partitions fell idle is
  // irrelevant.
  Instant foremost = kBeforeTime;
  Instant foremost_in_future = kBeforeTime;
  Moment from = Moment::min();
  Moment until = Moment::max();
  for (const InputPartition& partition : partitions) {
    Instant& greatest = partition.watermark.is_in_future() ? foremost_in_future : foremost;
    if (!partition.rules.is_read_first) greatest = std::max(greatest, partition.watermark.value());
    if (partition.has_ended) continue;
    from = std::max(from, idle_from(partition));
    until = std::min(until, partition.quiet_until);
  }
  if (foremost == kBeforeTime) foremost = foremost_in_future;
  if (foremost == kBeforeTime || until == Moment::max()) return kBeforeTime;
  // If rows have moved the watermark since, it overrides the time that the wall clock had reached.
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
