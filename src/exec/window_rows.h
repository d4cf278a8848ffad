#pragma once

#include <set>

#include "exec/row_chain.h"

namespace windrow {

/// What a window node needs of each row: its key, its gap, and the arguments of aggregates.
class WindowRows {
 public:
  struct NamedColumn {
    std::string name;
    size_t column;
  };

  /// All arguments must outlive this.
  WindowRows(const WindowNode& node, const JobRules::Limits& limits, const Windowing& windowing,
             RowChain& chain);

  // The next methods are called while the plan is bound.

  /// The column that will hold `expr` for rows that reach their windows.
  size_t add_argument(const Expr& expr, RequiredType required);
  /// The same for a column that is kept for a later operator.
  size_t add_passed_on(const FieldRequest& request);
  /// Adds all of the row's columns, unchanged.
  std::vector<NamedColumn> add_whole_row();
  /// A resumed job may put the arguments in another order.
  std::vector<size_t>& arguments() { return arguments_; }
  /// Called last, once the chain has its types.
  void bind_types();

  // Any thread may call the methods below.

  const RowChain& chain() const { return chain_; }
  const Windowing& windowing() const { return windowing_; }
  /// The distinct columns that were added as arguments.
  const std::vector<size_t>& arguments() const { return arguments_; }
  const std::vector<NamedColumn>& keys() const { return keys_; }
  bool has_time() const { return chain_.times()->has_time(); }

  /// Adds the windows and the keys.
  void identify(Identification& out) const;

  /// Prepares the batch through the chain, and makes its keys.
  void prepare(Batch& batch) const;

 private:
  size_t keep(size_t column);
  bool is_same(const Batch& rows, const Batch& twins, size_t row) const;
  void read_gaps(Batch& batch) const;
  const Value* key_cells(size_t column, Table& table) const;

  const WindowNode& node_;
  const Windowing& windowing_;
  RowChain& chain_;
  const bool needs_exact_times_;

  std::vector<NamedColumn> keys_;
  std::vector<size_t> arguments_;
  std::set<size_t> argument_set_;  ///< The same columns as `arguments_`, for lookup.
  bool began_in_format_1_ = false;
  std::optional<size_t> gap_;
  std::optional<size_t> dedupe_;
};

}  // namespace windrow
