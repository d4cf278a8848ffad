#pragma once

#include "front/sql/plan_builder.h"
#include "front/sql/windows.h"

namespace windrow::sql {

/// A name that a query can use, and the field of the plan's rows that it stands for.
struct BoundColumn {
  std::string name;
  FieldPath path;
  /// If set, this stands for all the columns of a table that declares none, each after `path`.
  Source* source = nullptr;
  std::string table;  ///< The name that qualifies it.
  size_t origin = 0;  ///< Columns of one item of a FROM clause have the same origin.
  /// These of its names must be qualified, and `*` leaves them out, as after USING.
  std::vector<std::string> hidden;
};

/// The windows of a table function, which no node computes yet. A GROUP BY on their bounds can then
/// aggregate on slices, with no copy of a row for each window.
struct PendingWindow {
  Bucket windows;
  std::vector<Expr> keys;
  Place place;
  std::string start;
  std::string end;
  std::string max_time;
  std::vector<Expr> conditions;  ///< These use only the three columns above.

  bool is_bound(const Expr& expr) const;
  bool is_used_by(const Expr& expr) const;
};

/// A table or a query whose names are resolved: a node of the plan, and what its fields are called.
struct BoundTable {
  NodeIndex rows = 0;
  std::vector<BoundColumn> columns;
  std::optional<PendingWindow> window;

  /// The field that a path of names stands for, if a known column says so. Throws a UsageError if
  /// several do.
  std::optional<Expr> find(const Expr& field) const;
  /// Like `find`, but it also looks at tables whose columns are not all known. Throws a UsageError
  /// with the nearest name, which may be one of `other_names`, if there is no such column.
  Expr resolve(const Expr& field, std::span<const std::string> other_names = {}) const;

  /// The columns of `*` or `table.*`.
  std::vector<BoundColumn> star(const std::optional<std::string>& table, const Place& place) const;
  /// Makes `name` usable only with its table's name before it.
  void hide(const std::string& name);
};

/// Lists the columns of each table that declares none. Throws a UsageError if they are not known.
std::vector<BoundColumn> listed(std::span<const BoundColumn> columns, const Place& place);

}  // namespace windrow::sql
