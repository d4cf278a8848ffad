#pragma once

#include "runtime/reject_log.h"
#include "runtime/sequencer.h"
#include "runtime/shard.h"

namespace windrow {

/// Runs a plan on the caller's thread, for one who brings the rows and moves the watermark.
class Engine {
 public:
  /// Gets some results, and for each row of them its window and key.
  using Take = std::function<void(const Table&, std::span<const ResultHead* const>)>;

  /// `lane` says what the rows are called in messages. All arguments must outlive the engine.
  Engine(const Plan& plan, Lane& lane, const Outputs& outputs, const Notify& notify, Stats& stats);

  /// Adds rows of a batch that the plan has prepared.
  void add(const std::shared_ptr<Batch>& batch, size_t begin, size_t rows, const Take& take);
  /// Also lets the wall clock move. kAfterTime ends the input.
  void advance(Instant watermark, const Take& take);
  /// Fires the windows that end by `time`, without letting them expire.
  void pause(Instant time, const Take& take);
  /// Says that no more rows wait, so that a jump to the present is trusted.
  void catch_up(const Take& take);

  /// Called now and then, for notices that are due.
  void tick();

  std::string save();
  void load(SavedBytes bytes);

  Instant watermark() const { return sequencer_.watermark(); }
  size_t open_windows() const { return shard_.open_windows(); }
  size_t key_count() const { return shard_.key_count(); }

 private:
  void run(const Portion& portion, const Take& take);
  void work(Turn& turn, const Take& take);

  const Plan& plan_;
  Lane& lane_;
  Stats& stats_;
  Sequencer sequencer_;
  RejectLog rejects_;
  Shard shard_;
};

}  // namespace windrow
