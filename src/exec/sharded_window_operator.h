#pragma once

#include "exec/bound_window.h"
#include "exec/operator.h"
#include "exec/result_starts.h"
#include "exec/shard.h"
#include "exec/spill/firing_delay.h"
#include "exec/watermark_generator.h"
#include "exec/window_gate.h"

namespace windrow {

/// Runs a Window node. One thread at a time admits the rows in order and partitions them by key.
/// Each shard then adds its rows to its windows, and the shards' results are merged in order.
class ShardedWindowOperator final : public Operator {
 public:
  /// `source` is set if the rows come straight from a scan. This operator then generates the
  /// watermark.
  ShardedWindowOperator(OperatorContext context, const WatermarkNode* source);

  std::string_view kind() const override { return "window"; }
  Relation* relation() override { return &*bound_; }
  RowChain::End chain_end() const override;
  void bind_inputs() override;
  void bind_output() override { is_bound_ = true; }
  Schema schema() const override { return bound_->schema(); }

  void identify(Identification& out) const override;
  void take_over(const OperatorIdentity& saved, OperatorIdentity& own) override;

  void start(std::span<const SavedBytes> saved) override;
  void prepare(size_t /*input*/, Batch& batch) const override { bound_->rows().prepare(batch); }
  bool has_room(size_t input) const override;
  bool is_at_rest() const override;

  std::vector<std::string> save() override;
  Instant watermark() const override { return passed_on_.watermark; }
  std::optional<Instant> input_watermark() const override { return admitted_watermark_; }
  void describe(StateSize& size) const override;

 private:
  struct Queued {
    std::shared_ptr<const MicroBatch> micro_batch;
    bool is_ready = false;
  };
  struct ShardQueue {
    Shard shard;
    std::deque<Queued> micro_batches;
    bool is_busy = false;
    StateSize size;
    size_t keys_on_disk = 0;  ///< As of the last micro-batch that was not held.
  };

  bool take_input(Worker worker) override;
  void take(Packet& packet) override;
  void finish_lead_in(std::optional<Timeline> lead_in);
  void finish(std::shared_ptr<MicroBatch> micro_batch, Instant pause_time);
  void partition(const std::vector<std::shared_ptr<MicroBatch>>& micro_batches, size_t worker);
  bool work_on_own(Worker worker) override { return merge() || work_on_shard(worker); }
  bool work_on_shard(Worker worker);
  bool merge();

  Instant to_pass_on(Instant watermark);
  void make_shards();
  bool is_full() const;
  size_t owner_of(size_t shard) const { return shard % context_.options.threads; }

  const WindowNode& node_;
  const Windowing windowing_;
  const ResultTimes times_;
  const size_t depth_;  ///< The capacity of the queues between stages.
  /// False if the results reach another window, which would count both results of a window that
  /// fires again after a pause.
  const bool fires_in_pauses_;
  std::optional<BoundWindow> bound_;
  std::atomic<bool> is_bound_ = false;
  /// Set until the operator has started, if its state was saved for other aggregates.
  std::optional<StateConversion> conversion_;
  bool has_saved_starts_ = false;

  // Only the ordered task uses these.
  StreamTime time_;
  StreamTime passed_on_;
  WindowGate gate_;
  std::optional<ResultStarts> starts_;  ///< Set if the node `passes_on_starts`.
  std::optional<WatermarkGenerator> generator_;
  std::optional<FiringDelay> delay_;  ///< Set if nothing can tell when the windows fire.
  std::vector<std::shared_ptr<MicroBatch>> admitted_;

  Instant admitted_watermark_ = kBeforeTime;
  StateSize gate_size_;
  /// The memory pool for shard inputs that go to another thread.
  std::optional<std::pmr::synchronized_pool_resource> remote_memory_;
  std::deque<ShardQueue> shards_;
  std::optional<ResultMerger> merger_;
  /// The timelines of the micro-batches that are not merged yet, each with the rest of its part of
  /// the round.
  std::deque<std::pair<std::shared_ptr<const Timeline>, RoundPart>> unmerged_;
};

}  // namespace windrow
