#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/counted.h"
#include "compute/aggregate/state_conversion.h"

namespace windrow {

using Aggregates = std::span<const std::unique_ptr<Aggregate>>;

/// Owns the aggregate states of a window operator, and runs operations on them.
///
/// Every call behaves as if it ran at once. In fact operations are buffered and then run one
/// aggregate at a time, so that one virtual call serves hundreds of them.
class StateStore {
 public:
  /// `aggregates` must outlive the store.
  explicit StateStore(Aggregates aggregates);
  StateStore(const StateStore&) = delete;
  StateStore& operator=(const StateStore&) = delete;
  ~StateStore();

  /// Sets the input rows and the result columns, one for each aggregate, until the next `flush`.
  void connect(const RowValues& values, std::vector<Column>& results, Arena& arena);

  /// Runs all buffered operations.
  void flush();

  /// True if a result may be a list, whose size is known only after a `flush`.
  bool gives_lists() const { return gives_lists_; }

  /// Returns an empty state.
  State create() {
    if (free_.empty()) grow();
    State state = free_.back();
    free_.pop_back();
    return state;
  }

  /// The number of states created and not released, as of the last `flush`.
  size_t size() const { return capacity_ - free_.size() - 1; }

  /// Saves each aggregate's state in order. Call `flush` first.
  void save(State state, Saver& saver) const {
    for (const auto& [aggregate, offset] : members_) aggregate->save(state, offset, saver);
  }
  /// Loads into a newly created state.
  void load(State state, Loader& loader) {
    if (const StateConversion* conversion = StateConversion::current())
      return conversion->load(members_, state, loader);
    for (const auto& [aggregate, offset] : members_) aggregate->load(state, offset, loader);
  }
  State load(Loader& loader) {
    State state = create();
    load(state, loader);
    return state;
  }

  /// A state that stays empty.
  State no_rows() const { return no_rows_; }

  void release(State state) {
    released_.push_back({Code::kClear, 0, state, nullptr});
    if (released_.size() >= ops_.size()) flush();
  }

  void finish_and_release(State state) {
    last_finishes_.push_back({Code::kFinish, 0, state, nullptr});
    release(state);
  }

  /// The same as `add` for each state and the rows from `first_row` on, but quicker.
  void add_all(std::span<const State> states, size_t first_row);

  // StateOp says what each of these means.
  void add(State target, uint32_t row) { note({Code::kAdd, row, target, nullptr}); }
  void merge(State target, State source) { note({Code::kMerge, 0, target, source}); }
  void clear(State target) { note({Code::kClear, 0, target, nullptr}); }
  void finish(State target) { note_result({Code::kFinish, 0, target, nullptr}); }
  void enter(State running, State slice) { note({Code::kEnter, 0, running, slice}); }
  void finish_running(State running, State front) {
    fetch(front);
    note_result({Code::kFinishRunning, 0, running, front});
  }
  void stack_merge(State target, State source) {
    fetch(target);
    note({Code::kStackMerge, 0, target, source});
  }
  /// May replace `target` with a new state, since a clear among the merges would be slower.
  void stack_clear(State& target) {
    if (has_trackers_) return note({Code::kStackClear, 0, target, nullptr});
    release(std::exchange(target, create()));
  }
  void track(State running, State slice) {
    if (has_trackers_) note({Code::kTrack, 0, running, slice});
  }
  void untrack(State running, State slice) {
    if (has_trackers_) note({Code::kUntrack, 0, running, slice});
  }

 private:
  using Code = StateOp::Code;

  struct Block {
    CountedVector<std::byte> bytes;
    size_t states;
  };

  void note(const StateOp& op) {
    ops_[op_count_++] = op;
    if (op_count_ == ops_.size()) flush();
  }
  /// Prefetches a cold state, so that it is in cache by the time its operation runs.
  void fetch(State state) const {
    __builtin_prefetch(state);
    __builtin_prefetch(state + stride_ - 1);
  }
  void note_result(const StateOp& op) {
    if (!last_finishes_.empty()) flush();
    ++result_count_;
    note(op);
  }
  /// `results` is how many of the operations give one.
  void run(std::span<const StateOp> ops, size_t results);
  void grow();

  std::vector<std::pair<const Aggregate*, size_t>> members_;  ///< Each has its offset in a state.
  size_t stride_ = 0;
  bool has_trackers_ = false;
  bool gives_lists_ = false;

  std::vector<Block> blocks_;  ///< Every state in them is constructed, also the free ones.
  size_t capacity_ = 0;
  CountedVector<State> free_;
  State no_rows_;

  std::array<StateOp, 256> ops_;  ///< Small enough that the states involved stay in the L1 cache.
  size_t op_count_ = 0;
  size_t result_count_ = 0;  ///< How many of those give a result.
  // Deferred operations on states that nothing else touches. A run of one kind of operation is much
  // faster than a mix, in which every aggregate mispredicts each change of kind.
  std::vector<StateOp> last_finishes_;
  std::vector<StateOp> released_;

  RowValues values_;
  std::vector<Column>* results_ = nullptr;
  Arena* arena_ = nullptr;
};

}  // namespace windrow
