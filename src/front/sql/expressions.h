#pragma once

// What the SQL front end does with parsed expressions, whatever their names stand for.

#include <functional>
#include <optional>

#include "compute/expr/syntax.h"
#include "time/duration.h"

namespace windrow::sql {

Expr call_at(const Place& place, std::string_view function, std::vector<Expr> arguments);
Expr field_at(const Place& place, FieldPath path);

inline bool is_field(const Expr& expr) { return expr.form == Expr::Form::kField; }

/// True if both have the same form, wherever they stand.
bool same_expr(const Expr& one, const Expr& other);

/// Copies `expr`, with each outermost part for which `replace` gives something replaced by that.
Expr rewritten(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replace);
/// The first outermost part that meets `test`, or null.
const Expr* find_part(const Expr& expr, const std::function<bool(const Expr&)>& test);

/// The conditions that must all hold for `condition` to hold. BETWEEN gives two comparisons.
std::vector<Expr> conjuncts_of(const Expr& condition);

/// The value of an INTERVAL literal. It is unset for any other expression.
std::optional<Duration> duration_of(const Expr& expr);
/// The same in nanoseconds, with days of 24 hours. It is unset for months too.
std::optional<Nanos> exact_interval(const Expr& expr);

}  // namespace windrow::sql
