#pragma once

#include "runtime/reject_log.h"
#include "runtime/run.h"
#include "runtime/run_control.h"
#include "runtime/shard.h"
#include "runtime/work_lock.h"

namespace windrow {

/// The stages after the sequencer: window, present and write. Every call is made with `lock` held,
/// and a stage returns false if it has nothing to do.
class WindowStages {
 public:
  /// `saved` is from `save`, on any number of shards, or empty.
  WindowStages(const Plan& plan, const Outputs& outputs, RejectLog& rejects,
               const RunOptions& options, WorkLock& lock, Stats& stats,
               std::span<const SavedBytes> saved);

  bool is_full() const;
  /// True if all that was added has been written.
  bool is_empty() const;
  /// Takes its place in the order at once, and then deals it out, for which it lets go of the lock.
  void add(const std::shared_ptr<Turn>& turn, size_t worker);

  /// Works on one of that worker's own shards, or on any.
  bool window(std::optional<size_t> worker);
  bool present();
  bool write();
  /// Lets the sink do what is due by the clock.
  bool tick();

  /// While it is empty. Needs no lock.
  std::vector<std::string> save();
  void describe(RunStatus& status) const;

 private:
  struct Dealt {
    std::shared_ptr<const Turn> turn;
    bool is_ready = false;
  };
  struct ShardQueue {
    Shard shard;
    std::deque<Dealt> turns;
    bool is_busy = false;
    size_t open_windows = 0;
    size_t keys = 0;

    void count() {
      open_windows = shard.open_windows();
      keys = shard.key_count();
    }
  };
  struct Encoded {
    Sink::Write write;
    size_t rows = 0;
    std::vector<BadResult> bad_results;
    std::vector<BadRow> bad_rows;            ///< Of its turn, if it is the turn's first piece.
    std::optional<ResultPlan::Chosen> rest;  ///< Set if the piece has more rows than `write`.
    /// If columns were open before `write`: those in which it has no value either.
    std::optional<std::vector<size_t>> still_open;
    bool ends_turn = false;
    bool is_ready = false;
  };

  /// Encodes the next rows of `encoded.rest`.
  void encode(Encoded& encoded);
  void write_out(Encoded& encoded);
  size_t owner_of(size_t shard) const { return shard % threads_; }

  const Plan& plan_;
  Sink& sink_;
  RejectLog& rejects_;
  WorkLock& lock_;
  Stats& stats_;
  const size_t threads_;
  const size_t results_per_block_;
  const size_t depth_;  ///< How much may wait between two stages.

  /// For the shares that go to another thread.
  std::pmr::synchronized_pool_resource abroad_{
      {.max_blocks_per_chunk = 4, .largest_required_pool_block = size_t{256} << 10}};
  std::deque<ShardQueue> shards_;
  ResultMerger merger_;
  std::deque<std::vector<BadRow>> bad_rows_;  ///< For each turn that is not all presented yet.
  std::deque<Encoded> encoded_;
  /// The open columns in which no value has been written. What the sink takes depends on that first
  /// value, so while there are any, a piece is encoded only when all before it have been written.
  std::vector<size_t> open_columns_;
  bool is_within_turn_ = false;  ///< True if the last piece did not end its turn.
  bool is_writing_ = false;
  Moment next_tick_;
};

}  // namespace windrow
