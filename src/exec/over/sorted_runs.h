#pragma once

#include <list>

#include "base/records.h"
#include "exec/over/row_order.h"
#include "storage/memory_budget.h"

namespace windrow {

/// Where a partition comes among the results.
struct PartitionRank {
  Instant time;     ///< The partition is whole once the watermark has passed this.
  uint64_t number;  ///< Partitions are numbered in the order of their first rows.

  auto operator<=>(const PartitionRank&) const = default;
  static void fields(auto& self, auto& archive) { archive(self.time, self.number); }
};

/// The rows of a sort that have left memory: runs in temporary files, each in the order of its
/// partitions and then of the sort keys. It merges them, and rows that tie stay in the order of
/// their runs.
class SortedRuns {
 public:
  using RowVisitor = std::function<void(PartitionRank, std::span<const Value> cells)>;
  /// Gives some rows to its visitor.
  using Rows = std::function<void(const RowVisitor&)>;

  /// A row has `width` cells. `order` and `memory` must outlive this.
  SortedRuns(const RowOrder& order, size_t width, const MemoryReservation& memory)
      : order_(order), width_(width), memory_(memory) {}

  bool empty() const { return runs_.empty(); }
  /// Adds rows that are in order, and that came after all the others.
  void add_run(const Rows& rows);

  // These are about the least row, of which there must be one. Its position is the prefix of the
  // first sort key, and its cells are valid until `pop`.
  PartitionRank partition() const { return heap_[0]->partition; }
  OrderedRow row() const { return heap_[0]->row(); }
  void pop();

  /// Returns the table of all runs and of `others`, which are the rows in memory. If `store` has
  /// the table from the last call, it gets only the runs that are new.
  std::string save(RecordStore* store, const Rows& others);
  /// Calls `load` to read the cells of each row that was saved. It may meet rows that had been
  /// popped.
  static void read(SavedBytes table, const RecordStore* store,
                   const std::function<void(PartitionRank, Loader& cells)>& load);

 private:
  struct Run {
    OrderedRow row() const { return {prefix, cells.data()}; }

    SpillFile file;
    uint64_t serial;
    size_t level;  ///< How many merges its rows have been through.
    std::vector<SpillFile::Extent> blocks;

    // The run's least row, and where the next one lies.
    PartitionRank partition{};
    int64_t prefix = 0;
    Column cells;
    Arena lists;
    size_t next_block = 0;
    std::string block;
    Loader rest{SavedBytes()};
  };
  using Heap = std::vector<Run*>;

  void write_blocks(const Rows& rows, const std::function<void(std::string_view)>& write) const;
  void write_run(const Rows& rows, size_t level);
  /// Moves the run to its next row, or returns false if it has none.
  bool advance(Run& run) const;
  bool comes_later(const Run* a, const Run* b) const;
  Heap heap_of(std::list<Run>& runs) const;
  void pop(Heap& heap, std::list<Run>& runs) const;

  const RowOrder& order_;
  const size_t width_;
  const MemoryReservation& memory_;
  std::list<Run> runs_;  ///< Oldest first.
  Heap heap_;
  uint64_t next_serial_ = 0;

  std::optional<RecordWriter> writer_;
  std::map<uint64_t, size_t> saved_blocks_;  ///< How many blocks the table has of each run.
};

}  // namespace windrow
