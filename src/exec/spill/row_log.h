#pragma once

#include "base/hash_range.h"
#include "compute/window/steps.h"
#include "exec/spill/block_list.h"

namespace windrow {

/// Events that are gathered one by one, to be the events of some Steps.
class EventList {
 public:
  /// `arguments` are the columns that aggregates read, and must outlive the list.
  explicit EventList(std::span<const size_t> arguments);

  bool empty() const { return rows_.empty(); }
  size_t size() const { return rows_.size(); }
  void clear();

  /// Adds the events of `steps` whose hashes lie in `range`.
  void add(const Steps& steps, HashRange range);
  /// Fills in the per-event members of `steps`.
  void describe(Steps& steps);

 private:
  friend class RowLog;

  std::span<const size_t> arguments_;
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> places_;
  KeyColumn keys_;
  Buffer<Instant> times_;
  Buffer<Nanos> gaps_;
  std::vector<Column> cells_;  ///< One column for each argument.
  std::vector<const Value*> columns_;
};

/// Events that wait in a temporary file, partitioned by hash, so that they can later be added a few
/// keys at a time. Each key keeps its events in input order, so floats come out the same.
class RowLog {
 public:
  /// Receives some events as Steps that have no watermarks yet. `earliest` is the least time of
  /// these and of all that follow. It returns false to stop.
  using Visitor = std::function<bool(Steps steps, Instant earliest)>;

  /// How many hashes a partition of `own` has. It is a power of two.
  static uint64_t partition_width(HashRange own);

  RowLog(const MemoryReservation& memory, HashRange own, std::span<const size_t> arguments);

  void append(const Steps& steps);
  /// Writes all that is buffered. Call it before `replay`.
  void flush();
  /// Visits the events whose hashes lie in `range`. Returns false if it was stopped.
  bool replay(HashRange range, const Visitor& visit) const;

  /// The size of the file.
  uint64_t bytes() const { return file_.size(); }

 private:
  /// An event's time and number are saved as differences from those before it in the block.
  struct Partition {
    BlockList events;
    std::vector<Instant> earliest{kAfterTime};  ///< The least time in each block, and in the tail.
    uint64_t time = 0;
    uint64_t number = 0;
  };

  void flush(Partition& partition);

  SpillFile file_;
  std::span<const size_t> arguments_;
  int shift_;     ///< A hash shifted by this much is its partition's number.
  size_t first_;  ///< The number of the first partition.
  std::vector<Partition> partitions_;
  size_t block_bytes_;
  bool has_gaps_ = false;
};

}  // namespace windrow
