// A row goes into one state, that of its key's slice, which is then called fresh. When one of the
// slice's windows is woken or fires, the slice is handed on to them all. So a window's rows are
// those in its own state and those in the fresh slices that it covers.
//
// If the trigger waits only for the end, as under allowed lateness alone, windows are shared: they
// have no state of their own, and give their on-time panes from a SlidingQueue. Slices that were
// handed on are then also kept until they expire. A window gets its own state from them only if it
// takes a late row or fires in a pause.
//
// What is saved for a key:
//
//   how many windows with a state of their own it has, and for each in order its number on the grid
//     and the window (see triggered_operator.cpp)
//   from format 2 on, its fresh and then its kept slices: how many, and for each in order its
//     bounds, its first and last window, whether it waits, and its state
//   from format 2 on, whether it is active, and if so the next shared window and its SlidingQueue

#include <algorithm>
#include <utility>

#include "compute/window/active_keys.h"
#include "compute/window/expiry.h"
#include "compute/window/operator_kinds.h"
#include "compute/window/recent_states.h"
#include "compute/window/slice_list.h"
#include "compute/window/sliding_queue.h"
#include "compute/window/triggered_operator.h"

namespace windrow {
namespace {

class TriggeredGridOperator final : public TriggeredOperator {
 public:
  // Retracting windows are never shared: merging slices again might not repeat a pane bit for bit.
  TriggeredGridOperator(const Windowing& windowing, Aggregates aggregates)
      : TriggeredOperator(windowing, aggregates),
        grid_(windowing.grid()),
        shares_(machine_.waits_only_for_end() && mode_ != PaneMode::kRetracting) {}

  size_t open_windows() const override {
    return TriggeredOperator::open_windows() + (shares_ ? slices_.size() : 0);
  }

 private:
  static constexpr size_t kMostAtOnce = 192;

  /// One key's rows in one slice. It holds the key.
  struct KeySlice : SessionLink {
    WindowIndex first;
    WindowIndex last;
    State state;
    KeyId key;
    bool waits;  ///< True while it is fresh and in `waiting_`.

    // The next two members cache facts about a fresh slice's windows, until one is woken or fires.
    bool is_quiet;   ///< True if no window's trigger needs to see new rows.
    Window* oldest;  ///< The first window with its own state, or null if unknown.
  };

  struct IndexOf {
    using type = WindowIndex;  // NOLINT(readability-identifier-naming): Boost's name
    WindowIndex operator()(const Window& window) const { return window.index; }
  };
  using WindowSet = boost::intrusive::set<Window, boost::intrusive::key_of_value<IndexOf>,
                                          boost::intrusive::constant_time_size<false>>;

  struct KeyState {
    SessionSet<KeySlice> fresh;
    SliceList<KeySlice> kept;
    WindowSet windows;
    SlidingQueue queue;
    /// A slice that is the whole of the next window and in no later one needs no queue.
    KeySlice* only_slice = nullptr;
    bool is_active = false;  ///< True if it is in `active_`.
  };

  void resize_keys(size_t id_limit) override {
    key_states_.resize(id_limit);
    quiet_states_.resize(id_limit);
  }

  size_t add_events(size_t first) override {
    const auto events =
        steps_.events.subspan(first, std::min(events_at_once_, steps_.events.size() - first));
    std::array<uint32_t, kMostAtOnce> misses;
    size_t count = count_before_waking(events, 1);
    const size_t missed = find_recent_states(
        recent_slices_[0], recent_slices_[1], quiet_states_.data(), &event_keys_[first],
        &steps_.values.times[first], std::span(targets_).first(count), misses.data());
    first_target_ = first;
    added_ = 0;
    for (size_t i = 0; i < missed && misses[i] < count; ++i) {
      targeted_ = misses[i] + 1;
      const size_t results = out_->heads.size();
      find_target(first + misses[i]);
      // A pane ends the run of events, since the states that were found may no longer be fresh.
      count = out_->heads.size() > results || added_ > 0
                  ? targeted_
                  : count_before_waking(events.first(count), targeted_);
    }
    targeted_ = count;
    add_to_targets();
    events_at_once_ = std::min(2 * count + 2, kMostAtOnce);
    return first + count;
  }

  /// How many of the events come before any window is woken. At least `known` of them do.
  size_t count_before_waking(std::span<const uint32_t> events, size_t known) const {
    const auto is_before = [&](uint32_t row) { return !may_be_due_before(row); };
    if (is_before(events.back())) return events.size();
    return std::ranges::partition_point(events.subspan(known), is_before) - events.begin();
  }

  /// Finds the state for an event, and tells the windows that must know of it.
  void find_target(size_t event) {
    const KeyId key = event_keys_[event];
    KeySlice* slice = key_states_[key].fresh.find(steps_.values.times[event]);
    if (slice == nullptr) slice = &begin_slice(event);
    targets_[event - first_target_] = slice->state;
    if (!slice->is_quiet) tell_windows(*slice, event);
    if (!slice->is_quiet || added_ > 0) return;
    if (recent_slices_[1].serial == 0 || slice->bounds.start > recent_slices_[1].during.start)
      recent_slices_ = {recent_slices_[1], {slice->bounds, recent_slices_[1].serial + 1}};
    for (const auto& [during, serial] : recent_slices_) {
      if (during == slice->bounds) quiet_states_[key][serial % 2] = {serial, slice->state};
    }
  }

  void add_to_targets() {
    if (targeted_ == added_ + 1) {
      states_.add(targets_[added_], first_target_ + added_);
    } else if (targeted_ > added_) {
      states_.add_all(std::span(targets_).subspan(added_, targeted_ - added_),
                      first_target_ + added_);
    }
    added_ = targeted_;
  }

  /// Makes a fresh slice for a row, and opens those of its windows that need a state of their own.
  KeySlice& begin_slice(size_t event) {
    const Instant time = steps_.values.times[event];
    const Instant watermark = steps_.watermarks[steps_.events[event]];
    const KeyId key = event_keys_[event];
    if (!recent_.during.contains(time)) recent_ = grid_.slice_at(time);
    const WindowIndex first_shared =
        shares_ ? first_unexpired(grid_, recent_, 0, watermark) : recent_.last + 1;
    open_range(key, first_unexpired(grid_, recent_, windowing_.allowed_lateness(), watermark),
               first_shared - 1, watermark);
    KeySlice& slice = make_slice(key, recent_, first_shared == recent_.first);
    key_states_[key].fresh.insert(slice);
    if (!slice.waits && first_shared <= slice.last) {
      activate(key);
      await(first_shared);
    }
    return slice;
  }

  KeySlice& make_slice(KeyId key, const Slice& place, bool waits) {
    KeySlice& slice = slices_.take();
    slice.bounds = place.during;
    slice.first = place.first;
    slice.last = place.last;
    slice.state = states_.create();
    slice.key = key;
    slice.waits = waits;
    slice.is_quiet = false;
    slice.oldest = nullptr;
    keys_.hold(key);
    if (waits) {
      auto& keys = waiting_[place.first];
      keys.push_back(key);
      if (keys.size() == 1) await(next_window_);
    }
    return slice;
  }

  void free_slice(KeySlice& slice) {
    keys_.release(slice.key);
    slices_.give_back(slice);
  }

  /// Gives a state of its own to each window from `first` to `last` that has none.
  void open_range(KeyId key, WindowIndex first, WindowIndex last, Instant watermark) {
    if (first > last) return;
    KeyState& state = key_states_[key];
    auto next = state.windows.lower_bound(first);
    for (WindowIndex index = first; index <= last; ++index) {
      if (next != state.windows.end() && next->index == index) {
        ++next;
        continue;
      }
      Window& window = open(key, grid_.window(index));
      window.index = index;
      state.windows.insert_before(next, window);
      if (shares_) take_over_shared(window, watermark);
    }
  }

  /// Gives a newly opened window the state that it would have if it had never been shared.
  void take_over_shared(Window& window, Instant watermark) {
    const TriggerTimes now{window.bounds.end, watermark, 0};
    key_states_[window.key].kept.find_within(window.bounds, found_);
    if (!now.end_is_reached()) {
      window.has_new_rows = true;
      set_alarms(window, now);
    } else if (!found_.empty()) {  // It has given its on-time pane.
      machine_.try_fire(window.trigger, now);
      window.next_pane = 1;
      if (mode_ == PaneMode::kDiscarding) return;
    }
    for (const KeySlice* slice : found_) states_.merge(window.state, slice->state);
  }

  /// Reports a row to the slice's windows that have their own state. Most only count it.
  void tell_windows(KeySlice& slice, size_t event) {
    WindowSet& windows = key_states_[slice.key].windows;
    auto at = slice.oldest != nullptr ? windows.iterator_to(*slice.oldest)
                                      : windows.lower_bound(slice.first);
    if (at != windows.end()) slice.oldest = &*at;
    // A pane may free the slice, but its memory is not reused before the next row.
    slice.is_quiet = true;
    for (; at != windows.end() && at->index <= slice.last; ++at) {
      Window& window = *at;
      if (window.quiet_rows == TriggerMachine::kAnyNumber) continue;
      if (window.quiet_rows > 0) {
        --window.quiet_rows;
        ++window.untold_rows;
      } else {
        tell_trigger(window, event);
      }
      slice.is_quiet &= window.quiet_rows == TriggerMachine::kAnyNumber;
    }
  }

  void tell_trigger(Window& window, size_t event) {
    tell_quiet_rows(window);
    on_row(window, event);
    if (!window.has_new_rows) return;  // The next row must set `has_new_rows`.
    const uint32_t row = steps_.events[event];
    window.quiet_rows = machine_.quiet_rows(
        window.trigger, {window.bounds.end, steps_.watermarks[row], clock_at(row)});
  }

  void tell_quiet_rows(Window& window) const {
    if (window.untold_rows == 0) return;
    machine_.on_quiet_rows(window.trigger, std::exchange(window.untold_rows, 0));
  }

  void bring_up_to_date(Window& window) override {
    tell_quiet_rows(window);
    window.quiet_rows = 0;
    add_to_targets();
    key_states_[window.key].fresh.find_overlapping(window.bounds, found_);
    for (KeySlice* slice : found_) hand_on(*slice);
  }

  /// Gives a fresh slice's rows to its windows, both shared and not.
  void hand_on(KeySlice& slice) {
    KeyState& key = key_states_[slice.key];
    key.fresh.erase(slice);
    slice.waits = false;
    for (RecentState& quiet : quiet_states_[slice.key]) {
      if (quiet.state == slice.state) quiet = {};
    }
    for (auto at = key.windows.lower_bound(slice.first);
         at != key.windows.end() && at->index <= slice.last; ++at) {
      states_.merge(at->state, slice.state);
    }
    const State rows = slice.state;
    const bool is_queued = key.is_active && slice.last >= next_window_;
    if (!shares_ || expiry_of(slice.last) <= agenda_.watermark) {
      free_slice(slice);
    } else if (const KeySlice* same = key.kept.find(slice.bounds.start)) {
      states_.merge(same->state, rows);
      free_slice(slice);
    } else {
      keep(slice);
      if (!is_queued) return;
      slice.state = states_.create();
      states_.merge(slice.state, rows);
    }
    if (is_queued) {
      key.queue.push(rows, slice.last, states_);
    } else {
      states_.release(rows);
    }
  }

  void keep(KeySlice& slice) {
    key_states_[slice.key].kept.insert(slice);
    expiring_[expiry_of(slice.last)].push_back(&slice);
  }

  Instant expiry_of(WindowIndex window) const {
    return expiry(grid_.window(window).end, windowing_.allowed_lateness());
  }

  void unlink(Window& window) override {
    WindowSet& windows = key_states_[window.key].windows;
    windows.erase(windows.iterator_to(window));
  }

  bool fire_before(size_t row) override {
    if (TriggeredOperator::fire_before(row)) return true;
    while (!expiring_.empty() && expiring_.begin()->first <= steps_.watermarks[row]) {
      for (KeySlice* slice : expiring_.begin()->second) {
        key_states_[slice->key].kept.erase(*slice);
        states_.release(slice->state);
        free_slice(*slice);
      }
      expiring_.erase(expiring_.begin());
    }
    return false;
  }

  bool fire_group() override {
    if (!next_shared_end_ || *next_shared_end_ > agenda_.watermark)
      return TriggeredOperator::fire_group();
    const WindowIndex window = next_shared_window();
    if (!agenda_.windows.empty() && agenda_.windows.back()->index < window)
      return TriggeredOperator::fire_group();
    fire_shared(window);
    return true;
  }

  void activate(KeyId key) {
    if (std::exchange(key_states_[key].is_active, true)) return;
    keys_.hold(key);
    active_.add(keys_[key], key);
  }

  void deactivate(KeyId key) {
    key_states_[key].queue.clear(states_);
    key_states_[key].is_active = false;
    keys_.release(key);
  }

  WindowIndex next_shared_window() const {
    return active_.empty() ? waiting_.begin()->first : next_window_;
  }

  /// Makes `window` the next window to fire for the active keys.
  void await(WindowIndex window) {
    next_window_ = window;
    next_shared_end_.reset();
    if (!active_.empty() || !waiting_.empty())
      next_shared_end_ = grid_.window(next_shared_window()).end;
  }

  /// Activates all keys that have rows in the next shared window.
  void activate_waiting(WindowIndex window) {
    next_window_ = window;
    if (const auto keys = waiting_.extract(window)) {
      for (const KeyId key : keys.mapped()) activate(key);
    }
    active_.sort();
  }

  void fire_shared(WindowIndex window) {
    activate_waiting(window);
    const Interval bounds = grid_.window(window);
    const bool starts_block = floor_mod(window, grid_.overlap()) == 0;
    // Sliding is a separate pass, so that the aggregates then finish all keys in one run.
    for (const ActiveKeys::Entry& active : active_.all()) {
      KeyState& key = key_states_[active.id];
      prefetch_after(active);
      keys_.touch(active.id);
      key.fresh.find_overlapping(bounds, found_);
      if (key.queue.empty() && found_.size() == 1 && found_[0]->last == window &&
          key.windows.empty()) {
        key.only_slice = found_[0];
        continue;
      }
      for (KeySlice* slice : found_) hand_on(*slice);
      key.queue.slide_to(window, starts_block, states_);
    }

    next_window_ = window + 1;
    const Interval shown = windowing_.shown(bounds);
    const Pane pane{shown,
                    0,
                    PaneTiming::kOnTime,
                    expiry_of(window) <= agenda_.watermark,
                    steps_.coverage->is_partial(shown, agenda_.step),
                    false};
    active_.keep_if([&](const ActiveKeys::Entry& active) {
      KeyState& key = key_states_[active.id];
      prefetch_after(active);
      if (!wake_through(window, active)) {
        begin_result(shown, active.key, agenda_.step);
        out_->panes.push_back(pane);
        if (key.only_slice == nullptr) {
          key.queue.finish(states_);
        } else {
          states_.finish(key.only_slice->state);
          hand_on(*std::exchange(key.only_slice, nullptr));
        }
      }
      const bool stays = !key.queue.empty() && key.queue.last_position() > window;
      if (!stays) deactivate(active.id);
      return stays;
    });
    while (is_next_on_agenda(window)) wake_next();
    await(window + 1);
  }

  /// Prefetches in two stages, since a queue's address is known only once its key's state is
  /// cached.
  void prefetch_after(const ActiveKeys::Entry& active) const {
    constexpr ptrdiff_t kAhead = 6;
    if (&active_.all().back() - &active < 2 * kAhead) return;
    const KeyState& later = key_states_[(&active)[2 * kAhead].id];
    __builtin_prefetch(&later);
    __builtin_prefetch(&later.is_active);
    const KeyState& sooner = key_states_[(&active)[kAhead].id];
    sooner.queue.prefetch();
    sooner.fresh.prefetch();
  }

  bool is_next_on_agenda(WindowIndex window) const {
    return !agenda_.windows.empty() && agenda_.windows.back()->index == window;
  }

  /// Wakes `window` for each key up to `active` that has its own state for it. Returns true if
  /// `active` is such a key.
  bool wake_through(WindowIndex window, const ActiveKeys::Entry& active) {
    while (is_next_on_agenda(window) && !(active.key < keys_[agenda_.windows.back()->key])) {
      const bool is_own = agenda_.windows.back()->key == active.id;
      wake_next();
      if (is_own) return true;
    }
    return false;
  }

  void prepare_pause() override {
    while (next_shared_end_ && *next_shared_end_ <= steps_.pause_time) stop_sharing_next_window();
  }

  /// A queue cannot slide back after a pause. So for each key with rows in the next shared window,
  /// every window that holds any of those rows gets its own state.
  void stop_sharing_next_window() {
    const WindowIndex window = next_shared_window();
    activate_waiting(window);
    active_.keep_if([&](const ActiveKeys::Entry& active) {
      KeyState& key = key_states_[active.id];
      CountedVector<KeySlice*> fresh;
      key.fresh.find_overlapping(grid_.window(window), fresh);
      const WindowIndex last = std::max(key.queue.empty() ? window : key.queue.last_position(),
                                        fresh.empty() ? window : fresh.back()->last);
      open_range(active.id, window, last, steps_.watermarks[steps_.rows]);
      deactivate(active.id);
      for (KeySlice* slice : fresh) hand_on(*slice);
      return false;
    });
    await(window);
  }

  KeySaver key_saver() override {
    return [this](KeyId id, Saver& saver) {
      KeyState& key = key_states_[id];
      saver(key.windows.size());
      for (Window& window : key.windows) {
        tell_quiet_rows(window);
        saver(window.index);
        save_window(window, saver);
      }
      save_slices(key.fresh, saver);
      save_slices(key.kept.all(), saver);
      for (const KeySlice& slice : key.fresh) {
        if (slice.waits) note_due({grid_.window(slice.first).end});
      }
      for (const KeySlice& slice : key.kept.all()) note_due({expiry_of(slice.last)});
      saver(key.is_active);
      if (!key.is_active) return;
      note_due({grid_.window(next_window_).end});
      saver(next_window_);
      key.queue.save(states_, saver);
    };
  }

  void save_slices(const auto& slices, Saver& saver) const {
    saver(size_t{slices.size()});
    for (const KeySlice& slice : slices) {
      saver(slice.bounds.start, slice.bounds.end, slice.first, slice.last, slice.waits);
      states_.save(slice.state, saver);
    }
  }

  void load_key(KeyId id, Loader& loader) override {
    KeyState& key = key_states_[id];
    for (size_t left = loader.next_count(); left > 0; --left) {
      const auto index = loader.next<WindowIndex>();
      Loader::require(key.windows.empty() || key.windows.rbegin()->index < index);
      Window& window = open(id, grid_.window(index));
      window.index = index;
      key.windows.push_back(window);
      load_window(window, loader);
    }
    if (loader.format() < 2) return;
    load_slices(id, loader, [&](KeySlice& slice) { key.fresh.insert(slice); });
    load_slices(id, loader, [&](KeySlice& slice) { keep(slice); });
    if (!loader.next<bool>()) return;
    const auto next_window = loader.next<WindowIndex>();
    Loader::require(shares_ && (active_.empty() || next_window == next_window_));
    activate(id);
    await(next_window);
    key.queue.load(states_, loader);
  }

  void load_slices(KeyId key, Loader& loader, const auto& take) {
    Instant reached = kBeforeTime;
    for (size_t left = loader.next_count(); left > 0; --left) {
      Slice place{};
      loader(place.during.start, place.during.end, place.first, place.last);
      const bool waits = loader.next<bool>();
      Loader::require(std::exchange(reached, place.during.end) <= place.during.start &&
                      place.during.start < reached && !place.is_hole() && (shares_ || !waits));
      KeySlice& slice = make_slice(key, place, waits);
      states_.load(slice.state, loader);
      take(slice);
    }
  }

  const Grid& grid_;
  const bool shares_;

  Pool<KeySlice> slices_;
  CountedVector<KeyState> key_states_;
  /// For a shared window, the keys with a fresh slice that is in no earlier window.
  CountedMap<WindowIndex, CountedVector<KeyId>> waiting_;
  CountedMap<Instant, CountedVector<KeySlice*>> expiring_;  ///< The kept slices, by their expiry.
  ActiveKeys active_;                                       ///< Keys with rows in `next_window_`.
  WindowIndex next_window_ = 0;

  std::array<RecentSlice, 2> recent_slices_;
  CountedVector<RecentStates> quiet_states_;  ///< The states of fresh slices that are quiet.

  /// The states for a run of events from `first_target_` on. The first `targeted_` are settled, and
  /// the first `added_` have their rows.
  std::array<State, kMostAtOnce> targets_{};
  size_t first_target_ = 0;
  size_t targeted_ = 0;
  size_t added_ = 0;
  size_t events_at_once_ = kMostAtOnce;  ///< It is less while panes keep cutting the runs short.
  Slice recent_{};                       ///< The most recently begun slice.
  CountedVector<KeySlice*> found_;
};

}  // namespace

std::unique_ptr<WindowOperator> make_triggered_grid_operator(const Windowing& windowing,
                                                             Aggregates aggregates) {
  return std::make_unique<TriggeredGridOperator>(windowing, aggregates);
}

}  // namespace windrow
