#pragma once

#include "exec/input_partition.h"

namespace windrow {

/// Decides which inputs are idle, and so stop holding the watermark back. It relies on what reads
/// found, never on the clock alone, so a backlog, a lost connection or a stalled run makes no input
/// idle.
class Idleness {
 public:
  static bool is_idle(const InputPartition& partition) {
    return partition.rules.idle && partition.has_nothing() && partition.quiet_since &&
           partition.quiet_until >= idle_from(partition);
  }

  /// The least watermark of the unfinished partitions that are not idle, excluding `but`.
  Instant least_watermark(const std::deque<InputPartition>& partitions,
                          const InputPartition* but = nullptr) const;

  /// True if all unfinished partitions are idle. Such a time is called a pause.
  bool is_pause(const std::deque<InputPartition>& partitions) const;

  /// In a pause, how far time has moved on by the wall clock. Otherwise kBeforeTime.
  Instant pause_time(const std::deque<InputPartition>& partitions);

  /// Called when rows were read. If they end a pause, every partition holds the watermark back
  /// until it becomes idle again, so that one partition's backlog cannot make another's rows late.
  void note_rows(std::deque<InputPartition>& partitions) const;

  static void fields(const Idleness& self, Saver& saver) { saver(self.reached_, self.origin_); }
  static void fields(Idleness& self, Loader& loader) {
    loader(self.reached_);
    if (loader.format() >= 2) loader(self.origin_);
  }

 private:
  static Moment idle_from(const InputPartition& partition) {
    return *partition.quiet_since + std::chrono::nanoseconds(*partition.rules.idle);
  }

  Instant origin_ = kBeforeTime;   ///< The greatest partition watermark in the latest pause.
  Instant reached_ = kBeforeTime;  ///< The time to which pauses have advanced from `origin_`.

  // When the latest pause began, and where `reached_` stood then.
  Moment all_idle_from_;
  Instant stood_at_ = kBeforeTime;
};

}  // namespace windrow
