#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "compute/aggregate/call.h"
#include "compute/window/windowing.h"

namespace windrow::testing {

using AggregateList = std::vector<std::unique_ptr<Aggregate>>;

/// One of each in the catalog, and the row lists of `assign`, over a RandomStream's columns.
AggregateList every_aggregate();

struct StreamShape {
  size_t rows = 60;
  uint64_t keys = 5;
  uint64_t values = 6;       ///< About how many differ in a column.
  uint64_t rows_a_tick = 1;  ///< A tick is a second of event time.
};

/// Rows out of order, some of them late, and then the end of input as one more row.
class RandomStream {
 public:
  RandomStream(const Windowing& windowing, StreamShape shape, uint64_t seed);

  size_t rows() const { return times_.size(); }

  /// Gives the rows from `begin` up to `end` that are in `own` to `windows`, and returns
  /// the blocks of results.
  template <class Operator>
  std::vector<Results> feed(Operator& windows, HashRange own, size_t begin, size_t end) const;

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  Value random_value(RequiredType required, uint64_t variety);

  const Windowing& windowing_;
  std::mt19937_64 random_;
  Arena arena_;
  std::vector<Column> columns_;  ///< By RequiredType.
  KeyColumn keys_;
  std::vector<Instant> times_;
  std::vector<Nanos> gaps_;
  std::vector<Instant> watermarks_;
  std::vector<Instant> clocks_;
  std::vector<bool> is_event_;
};

/// Operators that share all keys between them, as the runtime's shards do.
class Shards {
 public:
  Shards(const Windowing& windowing, Aggregates aggregates, size_t count,
         const std::vector<std::string>& parts = {}, RecordStore* store = nullptr);

  /// The results of one turn in their order, as text that shows every bit.
  std::vector<std::string> turn(const RandomStream& stream, size_t begin, size_t end);

  std::vector<std::string> save(RecordStore* store = nullptr);
  size_t key_count() const;
  size_t open_windows() const;

 private:
  std::vector<std::unique_ptr<WindowOperator>> operators_;
};

}  // namespace windrow::testing
