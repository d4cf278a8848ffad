#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "base/counted.h"
#include "compute/aggregate/state_store.h"
#include "compute/window/hash_range.h"
#include "compute/window/key_table.h"
#include "compute/window/results.h"
#include "compute/window/saved_keys.h"
#include "compute/window/steps.h"

namespace windrow {

/// Turns rows and the passing of time into results, for some of a job's keys. It is a state machine
/// with no I/O, clock or threads. Its results never depend on how the rows are split into `Steps`.
class WindowOperator {
 public:
  explicit WindowOperator(Aggregates aggregates) : states_(aggregates) {}
  virtual ~WindowOperator() = default;

  /// Starts the next batch. What `steps` points at must stay valid until `take` returns true.
  void push(const Steps& steps);

  /// Processes the batch, and returns true once it is used up. Returns false, and must be called
  /// again, when `out`, which starts empty, has about `enough` results or a megabyte of them. It
  /// never stops inside a group of results.
  bool take(Results& out, size_t enough);

  /// Serializes all state, without affecting later results. Call it only between batches: before
  /// any `push`, or after `take` returned true.
  std::string save();

  /// Restores the keys in `own`, once and before any `push`. `parts` are what all operators of a
  /// job with the same rules and aggregates saved at one point of the stream, and need not outlive
  /// the call. Later `Steps` must continue with the row numbers, watermark, clock, greatest time
  /// and coverage of that point. If it throws DamagedState, the operator is unusable.
  void load(std::span<const SavedBytes> parts, HashRange own);

  /// The number of keys that have state. Valid between batches.
  size_t key_count() const { return keys_.size(); }

  /// The number of windows with a state of their own, such as sessions. Valid between batches.
  /// Where windows share states, it counts the states: one for each key in each slice, each row
  /// that is held back or in reach of a trailing window, and each key's running total.
  virtual size_t open_windows() const { return states_.size(); }

  /// No window fires while the watermark is below this. Valid between batches.
  virtual Instant next_due() const { return kBeforeTime; }

 protected:
  /// Resizes the per-key arrays for ids below `id_limit`.
  virtual void resize_keys(size_t id_limit) = 0;

  /// Adds at least one event from position `first` on, and stops before any event that a firing
  /// must precede. Returns the position of the first event that it did not add.
  virtual size_t add_events(size_t first) = 0;

  /// Does one piece of the firing that is due before `row` is added, or returns false if none is
  /// due. `row` may be one past the last.
  virtual bool fire_before(size_t row) = 0;

  /// Returns the function that saves one key. It is used before the operator changes again.
  virtual KeySaver key_saver() = 0;
  /// Loads what the KeySaver wrote, and holds the key. Keys come in no particular order.
  virtual void load_key(KeyId key, Loader& loader) = 0;
  virtual void finish_loading() {}

  /// Begins a result. The caller then finishes one state for it.
  void begin_result(Interval window, const Key& key, uint32_t step = 0) {
    out_->heads.push_back({step, window, key.copied_to(out_->arena)});
  }

  /// Puts windows, which have `bounds` and a `key`, in the order of their results.
  template <class Window>
  void sort_as_results(CountedVector<Window*>& windows) const {
    const auto head = [&](const Window* one) {
      return ResultHead{0, one->bounds, keys_[one->key]};
    };
    std::ranges::sort(windows, [&](const Window* a, const Window* b) { return head(a) < head(b); });
  }

  Steps steps_;
  CountedVector<KeyId> event_keys_;  ///< The key of each event, by position in `steps_.events`.
  KeyTable keys_;
  StateStore states_;
  Results* out_ = nullptr;

  /// The position of the first event that is yet to be added.
  size_t next_event() const { return next_event_; }

 private:
  size_t next_event_ = 0;
  size_t usual_result_count_ = 0;  ///< About the size of the largest recent block.
  bool is_in_turn_ = false;        ///< True from `push` until `take` has used up the rows.
};

}  // namespace windrow
