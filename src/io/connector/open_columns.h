#pragma once

#include <mutex>

#include "io/connector/input_layout.h"
#include "io/format/type_inferrer.h"

namespace windrow {

/// Flags the rows of a table that type inference may use, which excludes bad rows. `time` is the
/// index of the event-time column, if there is one.
std::vector<bool> rows_that_count(const Table& table, const RowFaults& faults,
                                  std::optional<size_t> time, const ReadOptions& options);

/// Tracks the columns of live input whose style is not settled yet. Each row is read in the style
/// inferred from the rows up to it, so neither pauses nor chunk boundaries can change a result. All
/// of a job's inputs share one instance, which is thread-safe.
class OpenColumns {
 public:
  /// A column's style from one row of an input on.
  struct Change {
    uint64_t first_row;
    ColumnStyle style;
  };

  /// One input's progress in one column.
  struct Progress {
    ColumnStyle style;  ///< The latest style given to this input.
    bool is_open = false;
    /// The first row being held until later rows resolve an ambiguity, if any.
    std::optional<uint64_t> held_from;
    std::vector<Change> changes;  ///< The changes yet to be applied, in order.
  };

  /// Both vectors are indexed by column. A settled column has no inferrer.
  OpenColumns(std::vector<ColumnStyle> styles, std::vector<std::optional<TypeInferrer>> inferrers)
      : styles_(std::move(styles)), inferrers_(std::move(inferrers)) {}

  Progress start(size_t column) const;

  /// Takes an input's next cells, of which the first is in its row `first_row`. If `holds` is
  /// false, an ambiguous cell is left to be a bad row. Throws as `release` does.
  void observe(size_t column, std::span<const Value> cells, const std::vector<bool>& counts,
               uint64_t first_row, bool holds, Progress& progress);
  /// Ends a hold, since no further cell can be waited for. Throws a RunError if the column is
  /// still ambiguous.
  void release(size_t column, TypeInferrer::Evidence evidence, Progress& progress);

  /// Copies a consistent snapshot of the styles and inferrers into `layout`.
  void describe(InputLayout& layout) const;

 private:
  void update(size_t column, TypeInferrer::Evidence evidence, uint64_t row, Progress& progress);

  mutable std::mutex mutex_;
  std::vector<ColumnStyle> styles_;
  std::vector<std::optional<TypeInferrer>> inferrers_;
};

}  // namespace windrow
