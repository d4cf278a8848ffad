#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compute/expr/syntax.h"
#include "table/table.h"
#include "table/type.h"
#include "time/zone.h"

namespace windrow {

class Node;

/// Resolves the names in an expression.
class Scope {
 public:
  virtual ~Scope() = default;

  /// Asked of every field and call node, outermost first, before the compiler looks at it. Returns
  /// the column of the table that holds `expr`'s value, or nothing to have it compiled as usual (a
  /// field must be bound, or refused with `expr.place.refuse`). This is how the aggregate calls in
  /// `sum(px*qty)/sum(qty)` become columns. The column may hold any kinds, whatever `required`
  /// says.
  virtual std::optional<size_t> bind(const Expr& expr, RequiredType required) = 0;

  /// Further function names for "did you mean".
  virtual std::vector<std::string> function_names() const { return {}; }
};

/// The column behind each part of an expression that stands for one.
using BoundColumns = std::map<const Expr*, size_t>;

/// A compiled expression. Immutable, and safe to share between threads.
class Program {
 public:
  /// `required` is the type that the consumer needs. Time functions work in `zone`. No argument has
  /// to outlive the call. Throws a UsageError for mistakes that can be seen without rows.
  Program(const Expr& expr, RequiredType required, Scope& scope, const Zone& zone);

  /// The index of the table's column, if the expression only reads that column. Only `evaluate`
  /// checks that its values meet the requirement.
  std::optional<size_t> plain_column() const { return plain_column_; }

  const Expr& expr() const { return *expr_; }
  /// Its keys point into `expr()`.
  const BoundColumns& bound_columns() const { return columns_; }
  const Zone& zone() const { return zone_; }

  /// The type of its values, given the types of the table's columns. Throws a UsageError if those
  /// do not fit their uses. `refuses_text` is as for a Typing.
  Type type(std::span<const Type> columns, bool refuses_text) const;

  /// Computes a value for each row of `table`; new text goes in `table.arena`. If kNumber, kBool or
  /// kTime is required, each value has that type or is null.
  Column evaluate(Table& table, RowFaults& faults) const;
  /// Only `rows` (ascending) are computed or can fault, and the others are null. `fallback` is as
  /// for an Evaluation. The fault for a repeated local time has its `repeat` set.
  Column evaluate(Table& table, std::span<const uint32_t> rows, RowFaults& faults,
                  RepeatedTime fallback = RepeatedTime::kRefused) const;

 private:
  std::shared_ptr<const Expr> expr_;
  RequiredType required_;
  BoundColumns columns_;  ///< Its keys point into `expr_`.
  std::shared_ptr<const Node> root_;
  std::optional<size_t> plain_column_;
  Zone zone_;
};

/// Whether computing it twice for one row can give two values.
bool is_random(const Expr& expr);

}  // namespace windrow
