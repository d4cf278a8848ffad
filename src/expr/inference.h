#pragma once

#include "expr/syntax.h"
#include "expr/type.h"

namespace windrow {

/// Text in the result points into `literal`.
Value value_of(const Expr::Literal& literal);

std::vector<const Expr*> all_arguments(const Expr& call);

/// Splits the arguments of `case`, `case of` or `if`.
struct Branches {
  explicit Branches(const Expr& call);

  std::vector<const Expr*> tests;    ///< The conditions; or the subject, then its values.
  std::vector<const Expr*> results;  ///< One for each `when`, then the `else` if there is one.
};

/// The type that `expr` is meant to have, judged by its literals and functions alone. It decides
/// how the fields beside it are read, so it must be known before any is bound.
ExprType infer_type(const Expr& expr);

/// True of a text literal that is an ISO 8601 time, such as '2024-06-01'.
bool spells_a_time(const Expr& expr);
/// True of a text literal that could be a date in some other spelling, such as '06/01/2024'.
bool resembles_a_time(const Expr& expr);

}  // namespace windrow
