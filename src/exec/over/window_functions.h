#pragma once

#include "compute/aggregate/call.h"
#include "exec/row_chain.h"

namespace windrow {

/// The columns of its input that an operator stores for each row, each once.
class StoredColumns {
 public:
  explicit StoredColumns(RowChain& chain) : chain_(chain) {}

  // Each of these returns the index of a cell in a stored row.

  /// For a value that the operator reads itself.
  size_t add(const Expr& expr, RequiredType required);
  /// For a column of the chain that it only passes on.
  size_t keep(size_t column);
  /// The same for a value that a later operator will use as `required`.
  size_t pass_on(const Expr& expr, RequiredType required);

  const std::vector<size_t>& columns() const { return columns_; }
  /// The column of each call of `add`, in order.
  const std::vector<size_t>& read() const { return read_; }
  bool is_read(size_t column) const { return std::ranges::count(read_, column) > 0; }
  const Type& type(size_t cell) const { return chain_.types()[columns_[cell]].type; }

 private:
  RowChain& chain_;
  std::vector<size_t> columns_;
  std::map<size_t, size_t> cells_;  ///< The cell of each column.
  std::vector<size_t> read_;
};

/// The functions of an Over node, bound to the cells of its stored rows and sorted by how they are
/// computed. In each kind, `function` is an index into the node's functions.
struct WindowFunctions {
  /// A function of the row's place in its partition.
  struct Ranking {
    enum class Kind { kRowNumber, kRank, kDenseRank, kPercentRank, kCumeDist, kNtile };

    size_t function;
    Kind kind;
    uint64_t tiles = 0;
  };
  /// A function that takes its value from one row of a frame. `lag` counts back through the rows
  /// before the current one, and `lead` forward through those after it.
  struct Pick {
    size_t function;
    OverNode::Frame frame;
    bool counts_back = false;
    uint64_t nth = 1;
    std::optional<size_t> skipped_if_null;  ///< A cell.
  };
  /// `count(*)`, which is the distance between the frame's ends and needs no state.
  struct RowCount {
    size_t function;
    OverNode::Frame frame;
  };
  /// The aggregates that share one frame, and so one state.
  struct Group {
    OverNode::Frame frame;
    /// The cell of the event time, for aggregates that are about times. All others see a row's
    /// index as its time, so that `first` and `collect` follow the ORDER BY.
    std::optional<size_t> time;
    std::vector<size_t> arguments;  ///< The cell for each column that the aggregates read.
    std::vector<size_t> functions;
    std::vector<std::unique_ptr<Aggregate>> aggregates;
  };

  /// Throws a UsageError.
  WindowFunctions(const OverNode& node, StoredColumns& cells);

  /// The type of a ranking or an aggregate, once the chain has its types.
  Type type_of(size_t function, const StoredColumns& cells) const { return types[function](cells); }

  /// The ranking that the node's `top` is about.
  Ranking::Kind top_kind() const {
    return rankings.empty() ? Ranking::Kind::kRowNumber : rankings[0].kind;
  }
  /// True if a function tells rows that tie from rows that do not.
  bool needs_positions() const;
  /// How far after a row's time its frames reach, leaving aside those with no end.
  Nanos time_following() const;
  /// How far before its time they reach. Unset if a row can matter for ever.
  std::optional<Nanos> time_preceding() const;

  size_t count;
  std::optional<uint64_t> top;
  std::vector<Ranking> rankings;
  std::vector<Pick> picks;
  std::vector<Group> groups;
  std::vector<RowCount> row_counts;
  std::vector<OverNode::Frame> frames;  ///< Those of all but the rankings.
  std::vector<std::function<Type(const StoredColumns&)>> types;
};

/// True if the frame is a RANGE with an offset, which is measured in time.
inline bool measures_time(const OverNode::Frame& frame) {
  return !frame.counts_rows && (frame.start.value_or(0) != 0 || frame.end.value_or(0) != 0);
}

}  // namespace windrow
