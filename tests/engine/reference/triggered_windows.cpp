#include <list>
#include <map>
#include <utility>

#include "engine/reference/trigger_state.h"
#include "engine/reference/windows.h"

namespace windrow::reference {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

struct Window {
  Key key;
  Interval bounds;
  TriggerState trigger;
  std::vector<Event> events;
  bool has_new_rows = false;
  int64_t panes_given = 0;
  bool ended_in_pause = false;
  std::vector<Pane> standing;  ///< What its next pane retracts.
};

class TriggeredWindows final : public Windows {
 public:
  TriggeredWindows(const WindowRules& rules, const Bounds& bounds, Sights& sights)
      : rules_(rules), bounds_(bounds), sights_(sights) {}

  bool misses(const Event& /*event*/, Interval window, const Moment& now) const override {
    return now.watermark >= bounds_.expiry(window);
  }

  std::vector<Pane> add(const Key& key, const Event& event, const std::vector<Interval>& windows,
                        const Moment& now) override {
    used_times_[key].insert(event.time);
    for (const Interval bounds : windows) {
      Window& window = are_sessions() ? merge_session(key, bounds, now) : open(key, bounds);
      window.events.push_back(event);
      window.has_new_rows = true;
      window.trigger.add_row(event.time, view_of(window, now));
      ask(window, now, now);
    }
    return std::exchange(panes_, {});
  }

  std::vector<Pane> move_time(const Moment& before, const Moment& now) override {
    if (rules_.fill) open_empty_windows(before, now);
    for (auto& [key, windows] : open_) {
      const auto has_expired = [&](const Window& window) {
        return now.watermark >= bounds_.expiry(window.bounds);
      };
      for (Window& window : windows) {
        if (has_expired(window)) {
          give_pane(window, before, now, /*is_last=*/true);
        } else if (bounds_.comes_due(window.bounds, before, now) ||
                   window.trigger.is_woken(before, now)) {
          ask(window, before, now);
        }
      }
      windows.remove_if(has_expired);
    }
    return std::exchange(panes_, {});
  }

  std::vector<Pane> pause(const Moment& now, Instant time) override {
    Moment then = now;
    then.watermark = time;
    if (!rules_.trigger && !rules_.allowed_lateness)
      return TriggeredWindows(*this).move_time(now, then);
    for (auto& [key, windows] : open_) {
      for (Window& window : windows) {
        const bool comes_due = bounds_.comes_due(window.bounds, now, then);
        if (comes_due || time >= bounds_.expiry(window.bounds) ||
            window.trigger.is_woken(now, then)) {
          give_pane(window, now, then, /*is_last=*/false);
        }
        window.ended_in_pause |= comes_due;
      }
    }
    return std::exchange(panes_, {});
  }

 private:
  bool are_sessions() const { return rules_.shape.kind == WindowKind::kSession; }

  TriggerState::View view_of(const Window& window, const Moment& now) const {
    return {now, now.watermark >= bounds_.due(window.bounds), are_sessions()};
  }

  Window& open(const Key& key, Interval bounds) {
    std::list<Window>& windows = open_[key];
    const auto found = std::ranges::find(windows, bounds, &Window::bounds);
    if (found != windows.end()) return *found;
    windows.push_back({key, bounds, TriggerState(rules_.trigger.value_or(Trigger{}))});
    return windows.back();
  }

  Window& merge_session(const Key& key, Interval own, const Moment& now) {
    if (std::ranges::count(open_[key], own, &Window::bounds) > 0) return open(key, own);

    const auto joins = [&](const Window& session) { return bounds_.join(own, session.bounds); };
    std::vector<Window> sources;
    Interval bounds = own;
    for (Window& session : open_[key]) {
      if (!joins(session)) continue;
      bounds = {std::min(bounds.start, session.bounds.start),
                std::max(bounds.end, session.bounds.end)};
      sources.push_back(session);
    }
    open_[key].remove_if(joins);
    if (sources.size() > 1) sights_.insert("sessions bridged");

    Window& merged = open(key, bounds);
    TriggerState::Sources triggers;
    for (const Window& source : sources) {
      append(merged.events, source.events);
      append(merged.standing, source.standing);
      if (source.bounds == bounds) {
        merged.panes_given = source.panes_given;
        merged.ended_in_pause = source.ended_in_pause;
        merged.trigger = source.trigger;
      }
      triggers.push_back(&source.trigger);
    }
    if (!sources.empty()) merged.trigger.merge(triggers, view_of(merged, now));
    return merged;
  }

  /// Opens them just as they come due, since an on-time firing gives a pane even with no rows.
  void open_empty_windows(const Moment& before, const Moment& now) {
    Instant greatest_used = kBeforeTime;
    for (const auto& [key, times] : used_times_) {
      greatest_used = std::max(greatest_used, *times.rbegin());
    }
    const Instant last = now.is_end_of_input() ? greatest_used : now.watermark;

    for (const auto& [key, times] : used_times_) {
      const Instant first = std::max(*times.begin(), before.watermark);
      for (const Interval window : bounds_.laid_over(first, last)) {
        const Instant first_held = window.start + (rules_.closed_right ? 1 : 0);
        if (!bounds_.comes_due(window, before, now) || first_held <= *times.begin()) continue;
        const Instant last_earlier_row = *std::prev(times.lower_bound(first_held));
        if (!rules_.fill_for || first_held < last_earlier_row + *rules_.fill_for) {
          open(key, window);
        }
      }
    }
  }

  void ask(Window& window, const Moment& before, const Moment& now) {
    const TriggerState::View view = view_of(window, now);
    if (!window.trigger.is_ready(view)) return;
    if (now.clock > before.clock) sights_.insert("fired by the clock");
    window.trigger.fire_and_repeat(view);
    give_pane(window, before, now, /*is_last=*/false);
  }

  void give_pane(Window& window, const Moment& before, const Moment& now, bool is_last) {
    const bool is_on_time = !window.ended_in_pause && bounds_.comes_due(window.bounds, before, now);
    if (!window.has_new_rows && !is_on_time) return;
    if (window.ended_in_pause) sights_.insert("fired again");
    const bool is_early = !window.ended_in_pause && now.watermark < bounds_.due(window.bounds);

    Pane pane{.key = window.key,
              .bounds = window.bounds,
              .events = in_time_order(window.events),
              .fired_at = now,
              .index = window.panes_given++,
              .timing = is_on_time ? "on_time" : (is_early ? "early" : "late"),
              .is_last = is_last};
    window.has_new_rows = false;
    if (rules_.panes == PaneMode::kDiscarding) window.events.clear();
    if (rules_.panes == PaneMode::kRetracting) {
      pane.replaced = std::exchange(window.standing, {pane});
    }
    panes_.push_back(std::move(pane));
  }

  const WindowRules& rules_;
  const Bounds& bounds_;
  Sights& sights_;
  std::map<Key, std::list<Window>> open_;
  std::map<Key, std::set<Instant>> used_times_;
  std::vector<Pane> panes_;  ///< Of the current step.
};

}  // namespace

std::unique_ptr<Windows> make_triggered_windows(const WindowRules& rules, const Bounds& bounds,
                                                Sights& sights) {
  return std::make_unique<TriggeredWindows>(rules, bounds, sights);
}

}  // namespace windrow::reference
