// What is saved for a window: its contents (see triggered_window.cpp), the watermark that it waits
// for, and the processing time that it waits for, if any.

#include "compute/window/triggered_operator.h"

#include <algorithm>
#include <utility>

#include "base/invariant.h"
#include "compute/window/expiry.h"

namespace windrow {
namespace {

/// The timing of a pane that is given as time moves from `before` to `after`.
PaneTiming timing_of(const TriggeredWindow& window, Instant before, Instant after) {
  if (window.ended_in_pause || before >= window.bounds.end) return PaneTiming::kLate;
  return after >= window.bounds.end ? PaneTiming::kOnTime : PaneTiming::kEarly;
}

}  // namespace

TriggeredOperator::TriggeredOperator(const Windowing& windowing, Aggregates aggregates)
    : WindowOperator(aggregates),
      windowing_(windowing),
      mode_(windowing.rules().panes),
      machine_(windowing.rules().trigger.value_or(Trigger{}), !windowing.has_grid()) {}

TriggeredWindow& TriggeredOperator::open(KeyId key, Interval bounds) {
  Window& window = pool_.take();
  window.bounds = bounds;
  window.key = key;
  window.state = states_.create();
  window.rows = 0;
  window.has_new_rows = false;
  window.quiet_rows = window.untold_rows = 0;
  window.next_pane = 0;
  window.ended_in_pause = false;
  window.trigger = machine_.start();
  keys_.hold(key);
  return window;
}

void TriggeredOperator::close(Window& window) {
  pause_queue_is_stale_ = true;
  unlink(window);
  event_deadlines_.cancel(window);
  clock_deadlines_.cancel(window);
  for (const StandingPane& standing : window.standing) states_.release(standing.state);
  window.standing.clear();
  states_.release(window.state);
  keys_.release(window.key);
  pool_.give_back(window);
}

void TriggeredOperator::on_row(Window& window, size_t event) {
  const uint32_t row = steps_.events[event];
  const TriggerTimes now{window.bounds.end, steps_.watermarks[row], clock_at(row)};
  WINDROW_ASSERT(now.watermark < expiry(now.window_end, windowing_.allowed_lateness()),
                 "no row is added to an expired window");
  note_if_reopened(window);
  window.has_new_rows = true;
  machine_.on_row(window.trigger, steps_.values.times[event], now);
  if (machine_.try_fire(window.trigger, now)) {
    bring_up_to_date(window);
    give_pane(window, step_of(row, Phase::kRowIsAdded),
              timing_of(window, now.watermark, now.watermark), false);
  }
  set_alarms(window, now);
}

void TriggeredOperator::note_if_reopened(const Window& window) {
  if (!window.ended_in_pause || window.has_new_rows || out_->reopened) return;
  out_->reopened = {0, windowing_.shown(window.bounds), keys_[window.key].copied_to(out_->arena)};
}

void TriggeredOperator::set_alarms(Window& window, const TriggerTimes& now) {
  pause_queue_is_stale_ = true;
  const Instant end = window.bounds.end;
  const Instant next = now.end_is_reached() ? expiry(end, windowing_.allowed_lateness()) : end;
  const auto every = machine_.next_wait(window.trigger, Trigger::Kind::kEvery, now.watermark);
  event_deadlines_.set(window, std::min(next, every.value_or(next)));
  if (steps_.clocks == nullptr) return;
  if (const auto after = machine_.next_wait(window.trigger, Trigger::Kind::kAfter, now.clock)) {
    clock_deadlines_.set(window, *after);
  } else {
    clock_deadlines_.cancel(window);
  }
}

bool TriggeredOperator::fire_before(size_t row) {
  return fire_group() || plan_step_before(row) || (steps_.is_pause() && fire_in_pause());
}

bool TriggeredOperator::fire_group() {
  if (agenda_.windows.empty()) return false;
  const Interval group = agenda_.windows.back()->bounds;
  while (!agenda_.windows.empty() && agenda_.windows.back()->bounds == group) wake_next();
  return true;
}

/// Emits a pane for each window that the watermark would wake if it were at the pause's time. No
/// trigger is evaluated and no window expires, so that rows after the pause find them unchanged.
bool TriggeredOperator::fire_in_pause() {
  prepare_pause();
  const Instant watermark = steps_.watermarks[steps_.rows];
  if (std::exchange(pause_queue_is_stale_, false)) {
    pause_queue_.clear();
    event_deadlines_.for_each([&](Window& window) {
      const Instant alarm = window.event_alarm.time;
      pause_queue_.emplace_back(alarm, &window);
      if (alarm < window.bounds.end) pause_queue_.emplace_back(window.bounds.end, &window);
    });
    std::ranges::sort(pause_queue_, std::greater(), [](const auto& entry) { return entry.first; });
  }
  CountedVector<Window*> due;
  for (; !pause_queue_.empty() && pause_queue_.back().first <= steps_.pause_time;
       pause_queue_.pop_back()) {
    due.push_back(pause_queue_.back().second);
  }
  sort_as_results(due);
  for (Window* window : due) {
    keys_.touch(window->key);
    const PaneTiming timing = timing_of(*window, watermark, steps_.pause_time);
    bring_up_to_date(*window);
    give_pane(*window, step_of(steps_.rows, Phase::kClockMoves), timing, false);
    window->ended_in_pause |= timing == PaneTiming::kOnTime;
  }
  return !due.empty();
}

/// Puts on the agenda the first step that may wake a window, if it comes before `row` is added.
bool TriggeredOperator::plan_step_before(size_t row) {
  const Instant* watermarks = steps_.watermarks;
  const size_t clock_rows = std::min(row + 1, steps_.rows);
  const auto first_reaching = [](const Instant* times, size_t count, Instant time) -> size_t {
    return std::lower_bound(times, times + count, time) - times;
  };
  constexpr auto kNone = ~uint32_t{0};
  uint32_t event_step = kNone;
  uint32_t clock_step = kNone;
  if (is_event_due(watermarks[row])) {
    Instant due = next_shared_end_.value_or(kAfterTime);
    if (event_deadlines_.may_be_due(due)) due = event_deadlines_.earliest();
    event_step = step_of(first_reaching(watermarks + 1, row, due), Phase::kWatermarkMoves);
  }
  if (clock_deadlines_.may_be_due(clock_at(clock_rows - 1))) {
    clock_step = step_of(first_reaching(steps_.clocks, clock_rows, clock_deadlines_.earliest()),
                         Phase::kClockMoves);
  }
  const uint32_t step = std::min(event_step, clock_step);
  if (step == kNone) return false;

  const size_t at = row_of(step);
  agenda_.step = step;
  agenda_.watermark_before = watermarks[at];
  agenda_.watermark = watermarks[step == event_step ? at + 1 : at];
  agenda_.clock = clock_at(at);
  if (step == event_step) {
    event_deadlines_.take_due(agenda_.watermark, agenda_.windows);
  } else {
    clock_deadlines_.take_due(agenda_.clock, agenda_.windows);
  }
  sort_as_results(agenda_.windows);
  std::ranges::reverse(agenda_.windows);
  return true;
}

void TriggeredOperator::wake_next() {
  Window& window = *agenda_.windows.back();
  agenda_.windows.pop_back();
  keys_.touch(window.key);
  bring_up_to_date(window);
  const TriggerTimes now{window.bounds.end, agenda_.watermark, agenda_.clock};
  const PaneTiming timing = timing_of(window, agenda_.watermark_before, now.watermark);
  if (now.watermark >= expiry(now.window_end, windowing_.allowed_lateness())) {
    give_pane(window, agenda_.step, timing, true);
    close(window);
    return;
  }
  if (machine_.try_fire(window.trigger, now)) give_pane(window, agenda_.step, timing, false);
  set_alarms(window, now);
}

void TriggeredOperator::give_pane(Window& window, uint32_t step, PaneTiming timing, bool is_last) {
  if (!window.has_new_rows && timing != PaneTiming::kOnTime) return;
  WINDROW_ASSERT(window.standing.empty() || mode_ == PaneMode::kRetracting,
                 "earlier panes are kept only to be retracted");
  window.has_new_rows = false;
  const Interval shown = windowing_.shown(window.bounds);
  const bool is_partial = steps_.coverage->is_partial(shown, step);
  const Pane pane{shown, window.next_pane++, timing, is_last, is_partial, false};
  const auto give = [&](const Pane& given, State state) {
    begin_result(pane.window, keys_[window.key], step);
    out_->panes.push_back(given);
    states_.finish(state);
  };
  // Sessions of one key never overlap, so their ends tell their order.
  std::ranges::sort(window.standing, {}, [](const auto& one) { return one.pane.window.end; });
  for (StandingPane& standing : window.standing) {
    standing.pane.is_retraction = true;
    give(standing.pane, standing.state);
    states_.release(standing.state);
  }
  window.standing.clear();
  give(pane, window.state);

  if (mode_ == PaneMode::kDiscarding) states_.clear(window.state);
  if (mode_ == PaneMode::kRetracting && !is_last) {
    window.standing.push_back({pane, states_.create()});
    states_.merge(window.standing.back().state, window.state);
  }
}

void TriggeredOperator::save_window(const Window& window, Saver& saver) {
  window.save_contents(states_, saver);
  const Instant after = window.clock_alarm.time;
  note_due({window.event_alarm.time, after == Alarm::kOff ? kAfterTime : after});
  saver(window.event_alarm.time, after == Alarm::kOff ? std::nullopt : std::optional(after));
}

void TriggeredOperator::load_window(Window& window, Loader& loader) {
  pause_queue_is_stale_ = true;
  window.load_contents(states_, loader);
  event_deadlines_.set(window, loader.next<Instant>());
  if (const auto after = loader.next<std::optional<Instant>>()) {
    const auto& trigger = windowing_.rules().trigger;
    Loader::require(trigger && trigger->has(Trigger::Kind::kAfter));
    clock_deadlines_.set(window, *after);
  }
}

}  // namespace windrow
