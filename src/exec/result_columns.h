#pragma once

#include <set>

#include "compute/aggregate/state_store.h"
#include "compute/expr/program.h"
#include "compute/window/series.h"
#include "exec/result_merger.h"
#include "exec/window_rows.h"

namespace windrow {

// A window's bounds as results show them. The global window's are null.
inline Value start_cell(Interval window) {
  return window.start == kBeforeTime ? Value::null() : Value::of_time(window.start);
}
inline Value end_cell(Interval window) {
  return window.end == kAfterTime ? Value::null() : Value::of_time(window.end);
}
/// The window's last millisecond, which Apache Hop calls its max.
inline Value max_time_cell(Interval window) {
  return window.end == kAfterTime ? Value::null()
                                  : Value::of_time(shift(window.end, -kMillisecond));
}

/// The built-in aggregate that `call` names, or null. Throws a UsageError if the number of
/// arguments does not fit.
const AggregateFunction* find_aggregate(const Expr& call);
/// Binds a call of `function`. `add_column` is given each argument that is read from the rows, and
/// returns its column. Throws a UsageError.
AggregateCall bind_call(const Expr& call, const AggregateFunction& function,
                        const std::function<size_t(const Expr&, RequiredType)>& add_column);

/// The columns of a table of results: its windows' bounds and panes, its keys, its aggregates, and
/// what is computed from those.
class ResultColumns final : private Scope {
 public:
  /// A property of a window or a pane that can be a column.
  enum class Fact {
    kStart,
    kEnd,
    kMaxTime,
    kIsPartial,
    kPaneIndex,
    kPaneTiming,
    kPaneIsLast,
    kPaneIsRetraction,
  };

  ResultColumns(const WindowNode& node, WindowRows& rows);

  // Each `add` returns the column's index. The keys are the first columns.
  size_t add(Fact fact);
  size_t add(std::unique_ptr<Aggregate> aggregate);
  size_t add(const Expr& expr, RequiredType required);

  /// Fills the slot that `add` reserved for the first aggregate.
  void set_first_aggregate(std::unique_ptr<Aggregate> first) { aggregates_[0] = std::move(first); }

  /// Lets later expressions call a column by this name.
  void name(const std::string& name, size_t column);
  const std::vector<std::string>& names() const { return names_; }

  /// The type of every column, given the types of the rows' columns. Throws a UsageError if a
  /// column's type does not fit its use.
  std::vector<Type> types(std::span<const Type> row_types) const;

  Aggregates aggregates() const { return aggregates_; }
  /// It refers to this object.
  SeriesPlan series() const;

  /// Adds the aggregates. Returns the meaning of every column.
  Meanings identify(Identification& out) const;
  /// Makes the aggregates that were added to the job null where they lack rows. Returns how to load
  /// the states of `saved`, unless they fit as they are.
  std::optional<StateConversion> take_over(const OperatorIdentity& saved, OperatorIdentity& own);

  /// Every column, for `entries` of `piece`. A cell that cannot be computed is null, and is added
  /// to `faults` with its column.
  Table compute(const Piece& piece, std::span<const Piece::Entry> entries, RowFaults& faults) const;
  /// True if `column` is `other`, or is computed from it.
  bool depends_on(size_t column, size_t other) const;

  /// Describes a result for a message: `the window from ... to ... of key ...`.
  std::string describe(const ResultHead& head) const;

 private:
  /// A call of a built-in aggregate. The types of other aggregates' results are not known.
  struct TypedCall {
    AggregateFunction::TypeRule result;
    std::optional<size_t> argument;  ///< The row column that holds the first argument.
    size_t column;
    bool is_ordered;             ///< True if that argument is ordered, as for `max`.
    bool counts_values = false;  ///< True if equal values are grouped, as for `top_k`.
  };

  /// The call of the aggregate `index`. Its `function` is null if it is one of the job's own.
  struct Call {
    size_t index;
    const AggregateFunction* function;
    Expr expr;
    AggregateCall bound;
  };

  std::optional<size_t> bind(const Expr& expr, RequiredType required) override;
  std::optional<size_t> find_column(const Expr& expr);
  std::vector<std::string> function_names() const override;
  size_t bind_aggregate(const Expr& call, const AggregateFunction& function);
  void check_series(const Expr& call, const AggregateFunction& function) const;
  /// Puts all that the functions of series keep in the order in which it was saved.
  void take_order_of_series(const OperatorIdentity& saved, OperatorIdentity& own);
  size_t bind_fill(const Expr& call, bool interpolates);
  std::optional<size_t> bind_own_aggregate(const Expr& call);

  std::span<const OwnAggregate> own_aggregates_;
  WindowRows& rows_;
  Zone zone_;
  size_t key_count_;
  size_t column_count_;

  std::vector<std::pair<Fact, size_t>> facts_;
  std::vector<std::unique_ptr<Aggregate>> aggregates_;
  std::vector<size_t> aggregate_columns_;
  std::vector<Call> aggregate_calls_;
  std::map<size_t, Instant> added_at_;  ///< See AggregateIdentity. It goes by aggregate.
  std::vector<TypedCall> typed_calls_;
  std::vector<SeriesPlan::Call> series_calls_;
  std::vector<SeriesPlan::Fill> fills_;
  std::vector<std::pair<Program, size_t>> computed_;
  /// The columns that each computed column depends on.
  std::map<size_t, std::set<size_t>> sources_;
  std::set<size_t> sources_so_far_;  ///< The same, for the expression being compiled.

  std::vector<std::string> names_;
  std::vector<size_t> named_columns_;
  std::map<std::string, size_t, std::less<>> calls_;  ///< Keyed by text, so each is computed once.
};

}  // namespace windrow
