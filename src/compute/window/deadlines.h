#pragma once

#include <utility>

#include "compute/window/radix_heap.h"
#include "time/instant.h"

namespace windrow {

/// A window's timer.
struct Alarm {
  static constexpr Instant kOff = kBeforeTime;

  Instant time = kOff;
  Instant filed = kOff;  ///< The time of its entry in the queue, which is never after `time`.
};

/// One timer queue for the alarms of all windows, which must come from a Pool. Postponing an alarm,
/// as every row of a session does, leaves the queue alone: it is requeued when its old time comes.
template <class Window, Alarm Window::* kAlarm>
class Deadlines {
 public:
  void set(Window& window, Instant time) {
    Alarm& alarm = window.*kAlarm;
    alarm.time = time;
    if (alarm.filed == Alarm::kOff) {
      file(window);
    } else if (time < alarm.filed) {
      file(window);
      note_stale();
    }
  }

  void cancel(Window& window) {
    if (std::exchange(window.*kAlarm, {}).filed != Alarm::kOff) note_stale();
  }

  /// How many entries the queue has: at most about two for each alarm that is on.
  size_t size() const { return queue_.size(); }

  /// Calls `visit(window)` for each window whose alarm is on, in no particular order.
  template <class Visit>
  void for_each(Visit visit) {
    if (stale_ > 0) drop_stale();
    queue_.for_each([&](const Entry& entry) { visit(*entry.window); });
  }

  /// False means that no alarm is due by `now`. True only means that one may be.
  bool may_be_due(Instant now) const { return !queue_.empty() && earliest() <= now; }

  /// A time before which no alarm is due.
  Instant earliest() const { return queue_.earliest(); }

  /// Switches off the alarms that are due by `now`, and appends their windows to `due` in no
  /// particular order.
  void take_due(Instant now, auto& due) {
    CountedVector<Entry> entries = std::move(taken_);
    queue_.take_until(now, entries);
    constexpr size_t kAhead = 8;
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i + kAhead < entries.size()) __builtin_prefetch(&(entries[i + kAhead].window->*kAlarm));
      const auto [time, window] = entries[i];
      Alarm& alarm = window->*kAlarm;
      if (alarm.filed != time) {
        --stale_;
      } else if (alarm.time > now) {
        file(*window);
      } else {
        alarm = {};
        due.push_back(window);
      }
    }
    constexpr size_t kMostKept = 4096;
    entries.clear();
    if (entries.capacity() <= kMostKept) taken_ = std::move(entries);
  }

 private:
  struct Entry {
    Instant time;
    Window* window;
  };

  void file(Window& window) {
    Alarm& alarm = window.*kAlarm;
    alarm.filed = alarm.time;
    queue_.push({alarm.time, &window});
  }

  /// Counts a stale entry, and purges them if there are many, since their times may never come.
  void note_stale() {
    constexpr size_t kFew = 256;
    ++stale_;
    if (stale_ > kFew && stale_ > queue_.size() / 2) drop_stale();
  }

  [[gnu::noinline]] void drop_stale() {
    // An alarm may have two entries with the same time, so only the first match is kept.
    queue_.erase_if([](const Entry& entry) {
      Instant& filed = (entry.window->*kAlarm).filed;
      if (filed != entry.time) return true;
      filed = Alarm::kOff;
      return false;
    });
    queue_.for_each([](const Entry& entry) { (entry.window->*kAlarm).filed = entry.time; });
    stale_ = 0;
  }

  RadixHeap<Entry> queue_;
  CountedVector<Entry> taken_;  ///< Keeps its memory from one `take_due` to the next.
  size_t stale_ = 0;            ///< The number of queue entries that no alarm needs.
};

}  // namespace windrow
