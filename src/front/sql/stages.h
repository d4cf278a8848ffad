#pragma once

// The steps of a query that keep state. Each takes expressions whose names are resolved, adds its
// nodes to the plan, and throws a UsageError if its state would grow without bound.

#include "front/sql/bound_table.h"
#include "front/sql/expressions.h"
#include "front/sql/time_attributes.h"

namespace windrow::sql {

/// A script's plan while it is built.
struct Planning {
  explicit Planning(const Arguments& options) : builder(options), times(builder) {}

  PlanBuilder builder;
  TimeAttributes times;
  /// The Window node of each GROUP BY, with its place.
  std::vector<std::pair<NodeIndex, Place>> groupings;
  size_t joins = 0;
};

// Windows and groups, in grouping.cpp.

/// Gives `table` a row for each row and pending window, if it has one.
void assign_windows(Planning& planning, BoundTable& table);
/// Does so only if `expr` uses the windows' bounds.
void assign_windows_for(Planning& planning, BoundTable& table, const Expr& expr);

/// Makes the rows of `table` its groups. Rewrites `outputs`, which may use the keys and aggregates,
/// so that they are computed from a group.
void group(Planning& planning, BoundTable& table, std::vector<Expr> keys,
           std::span<Expr* const> outputs, const Place& place);

/// The columns that options add to the results of the script's GROUP BY, such as `pane_index`.
std::vector<std::string> columns_from_options(const Arguments& options);
/// Throws a UsageError unless those options have one GROUP BY to apply to, with no stage after it.
void check_grouping_options(Planning& planning);

// Joins, in joins.cpp.

/// Two tables side by side, before the condition that joins them is known.
class Join {
 public:
  Join(Planning& planning, BoundTable left, BoundTable right, const Place& place);

  /// The columns of each side, as a condition sees them.
  BoundTable& left() { return left_; }
  BoundTable& right() { return right_; }
  BoundTable both() const;
  Sides sides_of(const Expr& expr) const { return sql::sides_of(expr, node_.right_name); }

  /// The left side's columns then keep their paths, for a caller that has resolved some already.
  void keep_sides() { may_swap_ = false; }
  /// Adds the Join node, and returns its rows. The paths in `left()` and `right()` may change.
  NodeIndex finish(JoinNode::Kind kind, bool is_asof, std::vector<Expr> conditions);

 private:
  struct Comparison;

  std::optional<Comparison> comparison_in(const Expr& condition) const;
  bool bound_by_time(std::vector<Expr>& conditions);
  void order_by_time(std::vector<Expr>& conditions);
  void use_event_times(const Expr& left_time, const Expr& right_time);
  std::vector<Source*> own_sources_of_right() const;
  void choose_lookup(std::vector<Expr>& conditions);

  Planning& planning_;
  BoundTable left_;
  BoundTable right_;
  Place place_;
  JoinNode node_;
  bool may_swap_ = true;
};

// OVER and ORDER BY, in ordering.cpp.

/// Replaces the calls with OVER in a query's expressions, and adds the nodes that compute them.
class OverCalls {
 public:
  OverCalls(const Script& script, const Select& select) : script_(script), select_(select) {}

  /// Puts the arguments, keys and order of each such call into one plain call, so that they are
  /// resolved and grouped as any other expressions are.
  Expr flattened(const Expr& expr);
  /// Rewrites `exprs`, which are flattened and resolved, to use new columns of `table`.
  void compute(Planning& planning, BoundTable& table, std::span<Expr* const> exprs) const;

 private:
  /// What a flattened call has lost.
  struct Call {
    OverNode::Function function;
    WindowSpec spec;
  };

  WindowSpec completed(WindowSpec spec, size_t visible) const;

  const Script& script_;
  const Select& select_;
  std::vector<Call> calls_;
};

void sort(Planning& planning, BoundTable& table, std::vector<SortKey> order, const Place& place);

}  // namespace windrow::sql
