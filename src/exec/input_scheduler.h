#pragma once

#include <set>

#include "exec/idleness.h"
#include "exec/run_control.h"
#include "exec/saved_partitions.h"

namespace windrow {

struct SavedRun;

/// Decides the order in which the inputs' rows form one stream, and which input to read. Inputs
/// take turns: lookup tables first, and then the one with the lowest watermark. That order depends
/// only on the rows, except that a stream with nothing to read loses its turn. Not thread-safe.
class InputScheduler {
 public:
  struct Rules {
    std::function<SourceRules(size_t input)> of_input;
    bool may_fall_idle = false;    ///< True if any source has an idle timeout.
    bool takes_turns = false;      ///< If false, each input is read to its end before the next.
    bool uses_wall_clock = false;  ///< True if time advances even when no rows arrive.
    bool keeps_places = false;
    size_t threads = 1;
  };

  /// The partitions in `start` come from `start_inputs`, and its idleness from a checkpoint, if
  /// any.
  InputScheduler(const Rules& rules, InputSet& inputs, const SavedRun& start);

  /// A partition that is worth reading now, or null. The caller reads it and then calls `note`.
  InputPartition* partition_to_read();
  ReadTimeout timeout_for(const InputPartition& partition) const;
  InputPartition::Pending* note(InputPartition& partition, const InputPartition::Reading& reading);

  /// How long to wait on the notifier when there is no other work. Nothing if no partition uses it.
  std::optional<ReadTimeout> pause() const;
  /// Marks the partitions as worth reading again, after that wait.
  void want_all();

  /// The next row range, or nothing if it is not ready. The previous range must already have
  /// advanced its partition's watermark.
  std::optional<RowRange> next();
  /// The worker that prepared the rows that are likely to come next.
  std::optional<size_t> next_worker() const;

  /// Has a partition that has ended read again from its start. No row range may be in progress.
  void read_again(size_t index);

  /// The count can grow when a finder is read.
  size_t partition_count() const { return partitions_.size(); }
  InputPartition& partition(size_t index) { return partitions_[index]; }

  // Call the methods from here on only while no row range is in progress.
  //
  // The greatest watermark of the partitions that may lead. The job's watermark never passes it.
  Instant furthest_watermark() const;
  std::vector<SavedPartition> save_partitions() const;
  std::string save_idleness() const { return saved(idleness_); }
  std::vector<RunStatus::Input> status() const;

 private:
  /// True if the partition is read without blocking, and loses its turn when it has no rows.
  bool is_polled(const InputPartition& partition) const {
    return partition.flow == Flow::kStream ||
           (partition.flow == Flow::kPipe && has_many_pipes_to_poll_);
  }
  /// Partitions take turns in this order.
  struct Rank {
    Instant watermark;
    bool is_read_later;
    size_t index;

    auto operator<=>(const Rank&) const = default;
  };
  static Rank rank_of(const InputPartition& partition) {
    if (partition.is_finder) return {kAfterTime, true, partition.index};
    if (partition.rules.is_read_first) return {kBeforeTime, false, partition.index};
    return {partition.watermark.value(), true, partition.index};
  }
  InputPartition& add_partition(size_t index, PartitionPlace place);
  void add_found_partitions(const InputPartition& finder);
  void remove_ended_partitions(InputPartition& finder);

  bool can_read(const InputPartition& partition, Moment moment) const;
  bool can_be_passed_over(const InputPartition& partition) const;
  bool has_asked_idle_partitions_since(Moment moment);

  void start_quantum(std::set<Rank>::iterator waiting);
  void end_quantum();
  void yield_to_lookup_tables();
  bool pass_over_quiet_partitions();
  void catch_up_quiet_partitions();
  bool others_are_in_future(const InputPartition& partition) const;
  Instant other_watermarks() const;
  RowRange end_partition();
  std::optional<RowRange> next_rows();
  std::optional<RowRange> pass_time();

  const Rules rules_;
  InputSet& inputs_;
  const bool has_many_pipes_to_poll_;
  std::deque<InputPartition> partitions_;
  std::vector<InputPartition*> polled_;
  size_t next_polled_ = 0;
  Moment next_removal_;
  // Thousands of partitions may be read in a row with nothing new. These two members keep each such
  // read from costing a pass over all partitions.
  size_t quiet_reads_left_ = 0;  ///< How many more empty reads `next` waits for.
  InputPartition* last_unasked_ =
      nullptr;  ///< The last partition that must be polled before the next rows.
  Idleness idleness_;

  InputPartition* current_ = nullptr;
  size_t rows_left_in_quantum_ = 0;
  std::set<Rank> waiting_;  ///< The other unfinished partitions.

  bool has_live_partitions_ = false;
  /// The live partitions that have nothing more to read, and still need InputWatermark::catch_up.
  std::set<size_t> not_caught_up_;
  bool has_caught_up_ = false;  ///< True if a partition has caught up since time last advanced.

  bool has_paused_ = false;  ///< True if a read found nothing since time last advanced.
  Instant passed_to_ = kBeforeTime;
  Instant paused_at_ = kBeforeTime;  ///< The pause time of the latest row range.
};

}  // namespace windrow
