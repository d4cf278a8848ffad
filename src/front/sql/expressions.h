#pragma once

// What the SQL front end does with parsed expressions, whatever their names stand for.

#include <functional>
#include <optional>

#include "compute/expr/bucket.h"
#include "time/duration.h"
#include "time/zone.h"

namespace windrow::sql {

Expr call_at(const Place& place, std::string_view function, std::vector<Expr> arguments);
Expr field_at(const Place& place, FieldPath path);

inline bool is_field(const Expr& expr) { return expr.form == Expr::Form::kField; }

/// True if both have the same form, wherever they stand.
bool same_expr(const Expr& one, const Expr& other);
/// The same, where the names in paths are compared by `same_step`.
bool same_expr_by(const Expr& one, const Expr& other,
                  const std::function<bool(const std::string&, const std::string&)>& same_step);

/// Copies `expr`, with each outermost part for which `replace` gives something replaced by that.
Expr rewritten(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replace);
/// The first outermost part that meets `test`, or null.
const Expr* find_part(const Expr& expr, const std::function<bool(const Expr&)>& test);

/// The conditions that must all hold for `condition` to hold. BETWEEN gives two comparisons.
std::vector<Expr> conjuncts_of(const Expr& condition);

Expr conjunction_of(std::vector<Expr> conditions);

/// The number of its parts.
size_t size_of(const Expr& expr);
bool is_aggregate(const Expr& expr);
/// True for a call of `row_number`, `rank` or `dense_rank`.
bool is_ranking(const Expr& call);
bool has_subquery(const Expr& expr);
/// False if the expression has one value for all rows.
bool uses_row(const Expr& expr);
inline bool is_processing_time(const Expr& expr) { return expr.function == "proctime"; }

/// Which inputs of a join an expression has columns of.
struct Sides {
  bool left = false;
  bool right = false;
};
Sides sides_of(const Expr& expr, const std::string& right_name);
/// Takes the step `right_name` off the path, or adds it if it is not there.
FieldPath on_other_side(FieldPath path, const std::string& right_name);
Expr on_other_side(const Expr& expr, const std::string& right_name);

/// An INTERVAL literal in nanoseconds, with days of 24 hours. It is unset for months, and for any
/// other expression.
std::optional<Nanos> exact_interval(const Expr& expr);
/// The least and the greatest length that a duration can have on the zone's calendar.
std::pair<Nanos, Nanos> range_of(const Duration& duration, const Zone& zone);

/// A time plus or minus intervals, which come to between `least` and `most`.
struct Shift {
  const Expr* time;
  Nanos least = 0;
  Nanos most = 0;
};
std::optional<Shift> shift_of(const Expr& expr, const Zone& zone);

}  // namespace windrow::sql
