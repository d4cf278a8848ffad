#pragma once

#include <optional>

#include "compute/window/pool.h"
#include "compute/window/triggered_window.h"
#include "compute/window/windowing.h"

namespace windrow {

/// The base of the operators whose windows can fire more than once. It runs the windows' triggers,
/// wakes them as time passes, and emits their panes. A subclass routes rows to the windows.
class TriggeredOperator : public WindowOperator {
 public:
  TriggeredOperator(const Windowing& windowing, Aggregates aggregates);

  size_t open_windows() const override { return pool_.size(); }

 protected:
  using Window = TriggeredWindow;

  /// One step of time, and the windows that it wakes, in reverse firing order.
  struct Agenda {
    uint32_t step = 0;
    Instant watermark_before = kBeforeTime;
    Instant watermark = kBeforeTime;
    Instant clock = 0;
    CountedVector<Window*> windows;
  };

  /// Takes a window that is closing out of its key's set.
  virtual void unlink(Window& window) = 0;
  /// Called before a window is woken or gives a pane, to put all its rows into its state.
  virtual void bring_up_to_date(Window& /*window*/) {}
  /// Called in a pause, to give an alarm to every window that ends by the pause's time.
  virtual void prepare_pause() {}
  /// Fires the agenda's next group of windows, or returns false if none is left.
  virtual bool fire_group();
  bool fire_before(size_t row) override;

  Instant clock_at(size_t row) const { return steps_.clocks != nullptr ? steps_.clocks[row] : 0; }
  /// False means that no window is woken before `row` is added.
  bool may_be_due_before(size_t row) const {
    return is_event_due(steps_.watermarks[row]) || clock_deadlines_.may_be_due(clock_at(row));
  }

  Window& open(KeyId key, Interval bounds);
  void close(Window& window);

  /// Passes a row to the window's trigger, and emits a pane if it fires.
  void on_row(Window& window, size_t event);
  /// Called before the window takes a row.
  void note_if_reopened(const Window& window);
  void set_alarms(Window& window, const TriggerTimes& now);
  /// Wakes the agenda's next window.
  void wake_next();

  /// Saves a window's contents and alarms. The subclass saves its bounds or index.
  void save_window(const Window& window, Saver& saver);
  void load_window(Window& window, Loader& loader);

  const Windowing& windowing_;
  const PaneMode mode_;
  const TriggerMachine machine_;
  Agenda agenda_;
  /// A watermark at which the subclass has windows to fire that have no alarm.
  std::optional<Instant> next_shared_end_;

 private:
  bool is_event_due(Instant watermark) const {
    return event_deadlines_.may_be_due(watermark) ||
           (next_shared_end_ && *next_shared_end_ <= watermark);
  }
  bool plan_step_before(size_t row);
  bool fire_in_pause();
  void give_pane(Window& window, uint32_t step, PaneTiming timing, bool is_last);

  Pool<Window> pool_;
  Deadlines<Window, &Window::event_alarm> event_deadlines_;
  Deadlines<Window, &Window::clock_alarm> clock_deadlines_;
  /// The time at which a pause fires each window, soonest last. Rebuilt after any window changes.
  CountedVector<std::pair<Instant, Window*>> pause_queue_;
  bool pause_queue_is_stale_ = true;
};

}  // namespace windrow
