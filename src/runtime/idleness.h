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

  /// True if all unfinished lanes are idle. Such a time is called a pause.
  bool is_pause(const std::deque<Lane>& lanes) const;

  /// In a pause, how far time has moved on by the wall clock. Otherwise kBeforeTime.
  Instant pause_time(const std::deque<Lane>& lanes);

  /// Called when rows were read. If they end a pause, every lane holds the watermark again until it
  /// has been quiet for long enough anew, so that one lane's backlog cannot make another's late.
  void note_rows(std::deque<Lane>& lanes) const;

  static void fields(const Idleness& self, Saver& saver) { saver(self.reached_, self.origin_); }
  static void fields(Idleness& self, Loader& loader) {
    loader(self.reached_);
    if (loader.format() >= 2) loader(self.origin_);
  }

 private:
  Moment idle_from(const Lane& lane) const {
    return *lane.quiet_since + std::chrono::nanoseconds(*after_);
  }

  std::optional<Nanos> after_;
  Instant origin_ = kBeforeTime;   ///< The foremost lane's watermark in the latest pause.
  Instant reached_ = kBeforeTime;  ///< How far pauses have moved time on from there.

  // When the latest pause began, and where `reached_` stood then.
  Moment all_idle_from_;
  Instant stood_at_ = kBeforeTime;
};

}  // namespace windrow
