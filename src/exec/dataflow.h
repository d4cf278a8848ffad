#pragma once

#include "exec/saved_run.h"
#include "exec/scan_operator.h"

namespace windrow {

/// The connected operators of a plan. It does no threading or reading: its caller starts each
/// round, and calls `work` until nothing is left to do.
///
/// Unless a function says otherwise, it is called with the lock held, or while no work runs.
class Dataflow {
 public:
  /// Binds nothing yet. All arguments must outlive the dataflow. Throws a UsageError.
  Dataflow(const Plan& plan, const Connectors& connectors, const RunOptions& options, bool is_live);

  WorkLock& lock() { return lock_; }
  /// Scans and operators are in the order of their nodes.
  const std::vector<ScanOperator*>& scans() const { return scans_; }
  const std::vector<std::unique_ptr<Operator>>& operators() const { return operators_; }

  /// Restores the counters of an earlier run.
  void restore_stats(const SavedRun& run);
  /// Binds the plan to its sources, which may wait for their first rows. Throws a UsageError.
  void bind(const SavedRun& run);
  /// Call this after `bind`, once the outputs have been resumed.
  void start(const SavedRun& run);

  /// True until each source's watermark has been moved for the latest round.
  bool is_sequencing() const;
  bool can_start_round();
  /// `ranges` has an entry for each scan. See ScanOperator::start_round for `is_whole`.
  void start_round(std::vector<RowRange> ranges, bool is_whole);
  bool needs_empty_rounds() const;

  /// Does the waiting task that is nearest to the output. False if there is none.
  bool work(Worker worker);
  /// Runs the sinks' and notices' periodic work. Returns false if it is too soon for that.
  bool tick();
  /// True if no task is running. There may still be tasks for `work` to start.
  bool is_idle() const { return running_ == 0; }
  /// True if all that came in has been written.
  bool is_at_rest() const;

  /// Set once limits keep every sink from getting another row, so that no more rounds are needed.
  /// What happens from that position on is neither logged nor a failure.
  std::optional<StreamPosition> early_end() const;

  /// The earliest failure in the stream, or null. After a failure no round may start, but the rows
  /// before it are still written.
  const Failure* failure() const;
  /// When all work is done: writes the logs up to the failure and throws it, if there is one.
  void throw_failure();

  std::vector<SavedOperator> save();
  /// Commits the logs and then the sinks, so that results never appear without their late and bad
  /// rows.
  void commit();

  Stats totals() const;
  RunStats stats() const;
  StateSize state_size() const;
  /// The minimum of the sources' and the windows' watermarks.
  Instant watermark() const;

 private:
  /// The rows after a node: the operator that produces them, and the per-row nodes that follow it.
  struct Tail {
    Operator* producer;
    std::vector<NodeIndex> nodes;
  };

  Tail add_node(NodeIndex index, std::vector<Tail> inputs, const Connectors& connectors);
  OperatorContext context_for(const PlanNode& node);
  Operator* add(std::unique_ptr<Operator> made, std::vector<Tail> inputs);
  const PlanNode* watermark_in(const Tail& tail) const;
  Tail ended(Tail tail);

  /// Binds the operators that follow `root`, or all that can be bound at the start if that is null.
  void bind_after(const Operator* root);
  bool write_logs();
  bool waits_for_its_turn(const Operator& sink) const;

  const Plan& plan_;
  const RunOptions& options_;
  const bool is_live_;
  const bool has_limits_ = !plan_.all<LimitNode>().empty();
  WorkLock lock_;
  ReportLog log_;

  std::vector<std::unique_ptr<Operator>> operators_;  ///< In topological order.
  std::vector<ScanOperator*> scans_;
  std::vector<Operator*> sequencers_;  ///< The operators that advance sources' watermarks.
  std::vector<Operator*> sinks_;       ///< The operators with no consumers.
  std::vector<const Operator*> taking_turns_;
  /// For each operator, the operator at whose first row its output is bound, or null for the start.
  std::map<const Operator*, const Operator*> bound_after_;
  std::set<const Operator*> after_windows_;

  uint64_t rounds_ = 0;
  size_t running_ = 0;
  bool is_writing_logs_ = false;
  Moment next_tick_;
};

}  // namespace windrow
