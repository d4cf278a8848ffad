// What is saved for a key, with windows as their numbers on the grid:
//
//   whether it is active, and if so the next window to fire, its SlidingQueue, and the time of its
//     last row in a closed slice if filling is limited
//   how many open slices it has rows in, and for each in time order its Place, its state, and the
//     time of its last row if filling is limited
//
// The next window follows from the watermark, so the active keys of all operators agree on it. They
// all fire when it moves, so none of their records is left with an earlier one.

#include "compute/window/operator_kinds.h"

#include <algorithm>

#include "base/counted_hash.h"
#include "base/invariant.h"
#include "compute/window/active_keys.h"
#include "compute/window/open_slices.h"
#include "compute/window/sliding_queue.h"

namespace windrow {
namespace {

class SlicedOperator final : public WindowOperator {
 public:
  SlicedOperator(const Windowing& windowing, Aggregates aggregates)
      : WindowOperator(aggregates),
        windowing_(windowing),
        grid_(windowing.grid()),
        fill_(windowing.rules().fill),
        fill_for_(windowing.rules().fill_for),
        open_(grid_, keys_, states_) {}

  Instant next_due() const override { return std::min(active_end_, open_.next_end()); }

 private:
  static constexpr size_t kAhead = 8;
  /// The states of this many rows or keys stay in the nearest cache from one pass to the next.
  static constexpr size_t kRowsAtOnce = 192;
  static constexpr size_t kKeysAtOnce = 64;

  struct alignas(64) KeyState {
    SlidingQueue queue;
    /// A slice that is the whole of the next window and in no later one needs no queue.
    State only_slice = nullptr;
    /// The latest row time in closed slices, only for `fill_for_`.
    Instant last_row = kBeforeTime;
    bool is_active = false;
  };

  void resize_keys(size_t id_limit) override {
    key_states_.resize(id_limit);
    open_.resize_keys(id_limit);
  }

  size_t add_events(size_t first) override {
    std::array<State, kRowsAtOnce> targets;
    std::array<uint32_t, kRowsAtOnce> misses;
    const auto events =
        steps_.events.subspan(first, std::min(targets.size(), steps_.events.size() - first));
    const KeyId* keys = &event_keys_[first];
    const Instant* times = &steps_.values.times[first];
    size_t count = count_before_firing(events, 1);
    const size_t missed =
        open_.find_recent(keys, times, std::span(targets).first(count), misses.data());
    for (size_t i = 0; i < missed && misses[i] < count; ++i) {
      const size_t event = misses[i];
      const Instant end = open_.next_end();
      targets[event] = open_.state_for(keys[event], times[event],
                                       [&] { return steps_.watermarks[events[event]]; });
      if (open_.next_end() < end) count = count_before_firing(events.first(count), event + 1);
    }
    states_.add_all(std::span(targets).first(count), first);
    for (size_t i = 0; fill_for_ && i < count; ++i) {
      Instant& last = last_rows_.try_emplace(targets[i], kBeforeTime).first->second;
      last = std::max(last, times[i]);
    }
    return first + count;
  }

  /// How many of the events come before the next firing. At least `known` of them do.
  size_t count_before_firing(std::span<const uint32_t> events, size_t known) const {
    const auto is_before = [&, due = next_due()](uint32_t row) {
      return steps_.watermarks[row] < due;
    };
    if (is_before(events.back())) return events.size();
    return std::ranges::partition_point(events.subspan(known), is_before) - events.begin();
  }

  bool fire_before(size_t row) override {
    const Instant watermark = steps_.watermarks[row];
    if (active_.empty() && open_.empty()) return false;
    if (watermark < next_due()) return false;
    const WindowIndex window = active_.empty() ? open_.next_window() : next_window_;
    // At the end of input, filling stops with the stream's last window.
    if (watermark == kAfterTime && window > grid_.slice_at(steps_.greatest_time).last) return false;
    WINDROW_ASSERT(grid_.window(window).end <= watermark,
                   "a window fires only when the watermark has reached its end");
    close_slices(window);
    fire(window);
    return true;
  }

  void close_slices(WindowIndex window) {
    open_.close(window, [&](std::span<const OpenSlices::Member> members, WindowIndex last_window) {
      for (size_t i = 0; i < members.size(); ++i) {
        if (i + 2 * kAhead < members.size())
          fetch(members[i + 2 * kAhead].key, members[i + kAhead].key);
        take_over(members[i], window, last_window);
      }
    });
    active_.sort();
  }

  /// Prefetches in two stages, since a queue's address is known only once its key's state is
  /// cached.
  void fetch(KeyId later, KeyId sooner) const {
    __builtin_prefetch(&key_states_[later]);
    key_states_[sooner].queue.prefetch();
  }

  void take_over(const OpenSlices::Member& member, WindowIndex window, WindowIndex last_window) {
    WINDROW_ASSERT(last_window >= window, "a slice closes before its last window has fired");
    KeyState& state = key_states_[member.key];
    if (state.is_active) {
      keys_.release(member.key);  // An active key is already held.
    } else {
      state.is_active = true;
      active_.add(keys_[member.key], member.key);
    }
    if (fill_for_) {
      state.last_row = std::max(state.last_row, last_rows_.at(member.state));
      last_rows_.erase(member.state);
    }
    if (state.only_slice != nullptr) {
      state.queue.push(std::exchange(state.only_slice, nullptr), window, states_);
    }
    if (last_window == window && state.queue.empty()) {
      state.only_slice = member.state;
    } else {
      state.queue.push(member.state, last_window, states_);
    }
  }

  void fire(WindowIndex window) {
    const Interval bounds = grid_.window(window);
    const Interval shown = windowing_.shown(bounds);
    const bool is_unfilled = steps_.unfilled.contains(bounds.start);
    const bool starts_block = floor_mod(window, grid_.overlap()) == 0;
    const std::span all = active_.all();
    size_t index = 0;
    active_.keep_if([&](const ActiveKeys::Entry& active) {
      // Sliding is a separate pass, so that the aggregates then finish many keys in one run.
      if (index++ % kKeysAtOnce == 0) slide(all.subspan(index - 1), window, starts_block);
      KeyState& state = key_states_[active.id];
      bool stays = fill_;
      if (state.only_slice != nullptr) {
        begin_result(shown, active.key);
        states_.finish(state.only_slice);
        states_.release(std::exchange(state.only_slice, nullptr));
      } else if (!state.queue.empty()) {
        begin_result(shown, active.key);
        state.queue.finish(states_);
        if (state.queue.last_position() == window) state.queue.clear(states_);
        stays |= !state.queue.empty();
      } else if (!is_unfilled && (!fill_for_ || bounds.start < shift(state.last_row, *fill_for_))) {
        begin_result(shown, active.key);
        states_.finish(states_.no_rows());
      } else {
        stays = false;
      }
      if (!stays) {
        state.is_active = false;
        state.last_row = kBeforeTime;
        keys_.release(active.id);
      }
      return stays;
    });
    await(window + 1);
  }

  /// Slides the queues of the first `kKeysAtOnce` keys.
  void slide(std::span<const ActiveKeys::Entry> keys, WindowIndex window, bool starts_block) {
    for (size_t i = 0; i < std::min(keys.size(), kKeysAtOnce); ++i) {
      if (i + 2 * kAhead < keys.size()) fetch(keys[i + 2 * kAhead].id, keys[i + kAhead].id);
      keys_.touch(keys[i].id);
      SlidingQueue& queue = key_states_[keys[i].id].queue;
      if (!queue.empty()) queue.slide_to(window, starts_block, states_);
    }
  }

  void await(WindowIndex window) {
    next_window_ = window;
    active_end_ = active_.empty() ? kAfterTime : grid_.window(window).end;
  }

  KeySaver key_saver() override {
    const auto count_slices = [this](KeyId key) {
      return keys_.holds(key) - (key_states_[key].is_active ? 1 : 0);
    };
    return [this, find_members = open_.member_finder(count_slices)](KeyId key, Saver& saver) {
      const KeyState& state = key_states_[key];
      saver(state.is_active);
      if (state.is_active) {
        note_due({active_end_});
        saver(next_window_);
        state.queue.save(states_, saver);
        if (fill_for_) saver(state.last_row);
      }
      const std::span members = find_members(key);
      saver(members.size());
      for (const OpenSlices::PlacedMember& member : members) {
        note_due({grid_.window(member.place->first_window).end});
        saver(*member.place);
        states_.save(member.state, saver);
        if (fill_for_) saver(last_rows_.at(member.state));
      }
    };
  }

  void prefetch_for_saving(KeyId later, KeyId sooner) const override {
    fetch(later, sooner);
    open_.prefetch(later, sooner);
  }

  void load_key(KeyId key, Loader& loader) override {
    KeyState& state = key_states_[key];
    loader(state.is_active);
    if (state.is_active) {
      const auto next_window = loader.next<WindowIndex>();
      Loader::require(active_.empty() || next_window == next_window_);
      next_window_ = next_window;
      active_.add(keys_[key], key);
      keys_.hold(key);
      state.queue.load(states_, loader);
      if (fill_for_) loader(state.last_row);
    }
    for (size_t left = loader.next_count(); left > 0; --left) {
      State slice = open_.restore(key, loader.next<OpenSlices::Place>());
      states_.load(slice, loader);
      if (fill_for_) loader(last_rows_[slice]);
    }
  }

  void finish_loading() override {
    Loader::require(active_.empty() || open_.empty() || open_.next_window() >= next_window_);
    await(next_window_);
  }

  const Windowing& windowing_;
  const Grid& grid_;
  const bool fill_;
  const std::optional<Nanos> fill_for_;

  OpenSlices open_;
  CountedVector<KeyState> key_states_;

  ActiveKeys active_;  ///< The keys that have a result in `next_window_`.
  WindowIndex next_window_ = 0;
  Instant active_end_ = kAfterTime;

  CountedHashMap<State, Instant> last_rows_;  ///< Each open slice's last row time, for `fill_for_`.
};

}  // namespace

std::unique_ptr<WindowOperator> make_sliced_operator(const Windowing& windowing,
                                                     Aggregates aggregates) {
  return std::make_unique<SlicedOperator>(windowing, aggregates);
}

}  // namespace windrow
