#pragma once

#include <queue>
#include <vector>

#include "time/instant.h"

namespace windrow {

/// When a window wants to be woken.
struct Alarm {
  static constexpr Instant kOff = kBeforeTime;

  Instant time = kOff;
  Instant filed = kOff;  ///< Where its entry stands in the queue; never after `time`.
};

/// One queue for the alarms of all windows, which must come from a Pool. Putting an alarm off, as
/// every row of a session does, changes only the alarm: it is filed again when its old time comes.
template <class Window, Alarm Window::* kAlarm>
class Deadlines {
 public:
  void set(Window& window, Instant time) {
    Alarm& alarm = window.*kAlarm;
    alarm.time = time;
    if (alarm.filed == Alarm::kOff || time < alarm.filed) file(window);
  }

  static void cancel(Window& window) { window.*kAlarm = {}; }

  /// False means that no alarm is due by `now`. True only means that one may be.
  bool may_be_due(Instant now) const { return !queue_.empty() && queue_.top().time <= now; }

  /// A time before which no alarm is due. The queue must not be empty.
  Instant earliest() const { return queue_.top().time; }

  /// Switches off the alarms that are due by `now`, and appends their windows to `due`.
  void take_due(Instant now, std::vector<Window*>& due) {
    while (may_be_due(now)) {
      const auto [time, window] = queue_.top();
      queue_.pop();
      const Alarm& alarm = window->*kAlarm;
      if (alarm.filed != time) continue;
      if (alarm.time > now) {
        file(*window);
      } else {
        cancel(*window);
        due.push_back(window);
      }
    }
  }

 private:
  struct Entry {
    Instant time;
    Window* window;
    bool operator<(const Entry& other) const { return time > other.time; }
  };

  void file(Window& window) {
    Alarm& alarm = window.*kAlarm;
    alarm.filed = alarm.time;
    queue_.push({alarm.time, &window});
  }

  std::priority_queue<Entry> queue_;
};

}  // namespace windrow
