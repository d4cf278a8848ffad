#pragma once

#include <array>
#include <queue>
#include <vector>

#include "base/counted_hash.h"
#include "compute/aggregate/state_store.h"
#include "compute/window/grid.h"
#include "compute/window/key_table.h"
#include "compute/window/pool.h"
#include "compute/window/recent_states.h"

namespace windrow {

/// The slices that are accepting rows, each with a state for every key that has a row in it. A
/// slice closes when the first of its windows fires; a late row then opens it again.
class OpenSlices {
 public:
  struct Member {
    KeyId key;
    State state;
  };

  /// Identifies a slice, and the windows that it has yet to contribute to.
  struct Place {
    Instant start;
    WindowIndex first_window;
    WindowIndex last_window;

    static void fields(auto& self, auto& archive) {
      archive(self.start, self.first_window, self.last_window);
    }
  };
  struct PlacedMember : Member {
    const Place* place;
  };

  /// Each member holds its key, and whoever closes the slice takes over the hold and the state.
  OpenSlices(const Grid& grid, KeyTable& keys, StateStore& states)
      : grid_(grid), keys_(keys), states_(states) {}

  void resize_keys(size_t id_limit) { newest_.resize(id_limit); }

  /// The fast path of `state_for`. See `find_recent_states`.
  size_t find_recent(const KeyId* keys, const Instant* times, std::span<State> states,
                     uint32_t* misses) const {
    return find_recent_states(recent_[0], recent_[1], newest_.data(), keys, times, states, misses);
  }

  /// The state to which a row is added. Rows near the head of the stream find it with no search,
  /// and never read the watermark.
  State state_for(KeyId key, Instant time, const auto& watermark) {
    const Recent* recent = &recent_[time >= recent_[1].during.start ? 1 : 0];
    if (!recent->during.contains(time)) [[unlikely]] {
      recent = &find_slice(time, watermark());
    }
    const RecentState& newest = newest_[key][recent->serial % 2];
    return newest.serial == recent->serial ? newest.state : find_member(*recent->slice, key);
  }

  bool empty() const { return queue_.empty(); }

  /// The first window that an open slice belongs to, and its end. kAfterTime if there is none.
  WindowIndex next_window() const { return queue_.top().first_window; }
  Instant next_end() const { return next_end_; }

  /// Closes the slices that begin with `window`, in time order, calling `take(members,
  /// last_window)`.
  template <class Take>
  void close(WindowIndex window, Take take) {
    while (!empty() && next_window() == window) {
      const OpenSlice& slice = *queue_.top().slice;
      take(std::span<const Member>(slice.members), slice.place.last_window);
      pop();
    }
  }

  /// Gives the members of one unsaved key in time order. They are valid until the next call.
  using MemberFinder = std::function<std::span<const PlacedMember>(KeyId)>;
  /// `count_slices` must say in how many open slices a key is.
  MemberFinder member_finder(std::function<size_t(KeyId)> count_slices) const;

  void prefetch(KeyId later, KeyId sooner) const {
    __builtin_prefetch(&newest_[later]);
    for (const RecentState& recent : newest_[sooner]) __builtin_prefetch(recent.state);
  }

  /// Adds a key to a slice that does not have it yet, and returns its empty state.
  State restore(KeyId key, const Place& place);

 private:
  struct OpenSlice {
    uint64_t serial;  ///< Increases each time a slice is opened.
    Place place;
    CountedVector<Member> members;
    /// Indexes a prefix of `members`. It is filled only when rows far out of order need it.
    CountedHashMap<KeyId, State> index;
  };
  struct Queued {
    WindowIndex first_window;  ///< The first that had not expired when the slice was opened.
    Instant start;
    OpenSlice* slice;
    auto operator<=>(const Queued&) const = default;
  };
  struct Recent : RecentSlice {
    OpenSlice* slice = nullptr;
  };

  const Recent& find_slice(Instant time, Instant watermark);
  OpenSlice& open_slice(const Place& place);
  State find_member(OpenSlice& slice, KeyId key);
  State add_member(OpenSlice& slice, KeyId key);
  void pop();

  const Grid& grid_;
  KeyTable& keys_;
  StateStore& states_;

  Pool<OpenSlice> pool_;
  CountedHashMap<Instant, OpenSlice*> by_start_;
  std::priority_queue<Queued, CountedVector<Queued>, std::greater<>> queue_;
  Instant next_end_ = kAfterTime;
  uint64_t last_serial_ = 0;

  std::array<Recent, 2> recent_;        ///< The two most recently used slices, in time order.
  CountedVector<RecentStates> newest_;  ///< Each key's states in the newest slices that it is in.
};

}  // namespace windrow
