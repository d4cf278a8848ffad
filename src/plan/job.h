#pragma once

#include "plan/plan.h"

namespace windrow {

/// A job with one source, one window and one sink, as flags and the libraries describe it. It has
/// the options of each of its nodes.
struct Job : EventTimeNode, WatermarkNode, WindowNode, JobRules {
  // These are the ids of the nodes in its plan.
  static constexpr const char* kSource = "in";
  static constexpr const char* kWindows = "windows";
  static constexpr const char* kSink = "out";

  std::vector<std::string> lets;   ///< Each is a list, such as `a=x+1, b=a*2`.
  std::vector<std::string> where;  ///< A row must meet all of these conditions.
};

/// A left join of a job's rows with a table that is read first. The table's other columns become
/// columns of the rows, unless those have one of that name.
struct Lookup {
  static constexpr const char* kSource = "table";  ///< The id of its Scan node.

  /// The names of two columns that must be equal.
  struct Key {
    std::string of_row;
    std::string of_table;
  };

  /// How many of the job's lets come before the join: all up to the last that a time or a key
  /// names.
  size_t lets_before(const Job& job, std::span<const NamedExpr> lets) const;

  std::vector<Key> keys;
};

/// Throws a UsageError if an expression cannot be parsed.
Plan plan_of(const Job& job, const std::optional<Lookup>& lookup = {});

// These parse the `let` and `where` options for every front end, and throw a UsageError.
std::vector<NamedExpr> parse_lets(std::span<const std::string> lists, size_t max_depth);
std::vector<Expr> parse_conditions(std::span<const std::string> texts, size_t max_depth);

}  // namespace windrow
