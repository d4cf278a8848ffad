#pragma once

#include <deque>

#include "exec/join/pairs.h"
#include "exec/spill/block_list.h"

namespace windrow {

/// An inner join whose rows are all on disk, as in a Grace hash join. Rows are only logged as they
/// come, in partitions by key. A sweep then joins one partition after another, and merges their
/// pairs into the order in which JoinState would have listed them.
///
/// The pairs of an inner join do not depend on its watermarks, once late rows are left out. So
/// they stay the same, and only come later.
class GraceJoin {
 public:
  struct Row {
    size_t side;
    uint64_t number;  ///< The rows of both sides are numbered together, as they arrive.
    Instant time;
    uint32_t hash;
    std::string_view key;
    std::string_view cells;  ///< As a RowStore saves them.
  };
  /// The cells of a left and a right row.
  using Pair = std::array<std::string_view, 2>;
  /// Returns the first and last time of the other side's rows that a row matches.
  using RangeOf = std::function<std::pair<Instant, Instant>(size_t side, Instant time)>;

  /// The rows up to `joined_until` have met one another already, and may be added in any order. All
  /// others must follow in the order of their numbers. `memory` must outlive this. With
  /// `has_threads`, a sweep starts threads that call `range_of`.
  GraceJoin(const MemoryReservation& memory, RangeOf range_of, uint64_t joined_until,
            bool has_threads);

  void add(const Row& row);
  /// True once enough rows have come to pay for a sweep, or a partition would not fit much longer.
  /// It stays true until that sweep has ended.
  bool needs_sweep() const;

  /// Starts a sweep, which also drops each side's rows up to its time in `expired_until`.
  void begin_sweep(std::array<Instant, 2> expired_until);
  bool is_sweeping() const { return survivors_.has_value(); }
  /// Returns the sweep's next pair, which is valid until the next call, or else ends the sweep.
  std::optional<Pair> next_pair();

 private:
  /// Rows in a temporary file, partitioned by hash.
  struct Log {
    struct Partition {
      std::string tail;
      std::vector<SpillFile::Extent> blocks;
      uint64_t bytes = 0;
    };

    /// It has enough partitions for `expected_bytes` to leave each of them room to grow.
    Log(const MemoryReservation& memory, uint64_t expected_bytes);
    void add(const Row& row);
    void flush(Partition& partition);
    void seal();

    SpillFile file;
    std::vector<Partition> partitions;
    size_t block_bytes;
    uint64_t bytes = 0;
    uint64_t largest_partition = 0;
  };
  /// The pairs of one partition, in the order of their later rows.
  struct Run : BlockCursor {
    uint64_t number = 0;  ///< It is the number of the later row of the pair that the loader is at.
  };
  class Matches;

  void join_partitions();
  void write_pairs(const Matches& matches);
  void queue_next_pair(Run& run);

  const MemoryReservation& memory_;
  const bool has_threads_;
  const RangeOf range_of_;
  Log log_;
  uint64_t joined_until_;
  uint64_t last_number_;
  // The log is swept when it outgrows one of these.
  uint64_t most_bytes_ = 0;
  uint64_t most_in_partition_ = 0;

  // These are used during a sweep.
  std::array<Instant, 2> expired_until_{};
  std::optional<Log> survivors_;
  std::optional<SpillFile> pairs_;
  /// The runs have all pairs of the rows up to this number. Other rows need another pass.
  uint64_t listed_until_ = 0;
  std::deque<Run> runs_;
  std::vector<Run*> heap_;  ///< The runs that have pairs left. The least number is on top.
  Run* given_ = nullptr;    ///< The run of the pair that was returned last.
};

}  // namespace windrow
