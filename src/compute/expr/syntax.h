#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/phrase.h"
#include "table/decimal.h"
#include "table/field.h"

namespace windrow {

/// Where an expression stands in what the user wrote, so that errors can point at it.
struct Place {
  std::shared_ptr<const std::string> source;  ///< The option's whole value.
  Phrase option;                              ///< The option or the field that it was given in.
  size_t begin = 0;
  size_t end = 0;
  bool is_in_script = false;  ///< True for SQL, whose errors give a line and a column.

  std::string_view text() const { return std::string_view(*source).substr(begin, end - begin); }
  /// Another range of the same source.
  Place part(size_t from, size_t to) const { return {source, option, from, to, is_in_script}; }

  /// Throws a UsageError: the option, `message`, and the source with a caret under this place.
  [[noreturn]] void refuse(const Phrase& message) const;
};

/// An expression as parsed: a literal, a field, or a call. Operators are calls too.
struct Expr {
  enum class Form { kLiteral, kField, kCall };
  using Literal = std::variant<std::monostate, bool, int64_t, Decimal, double, std::string>;

  Form form = Form::kLiteral;
  Literal literal;
  FieldPath field;
  std::string function;  ///< The function's name, in lower case.
  std::vector<Expr> arguments;
  Place place;
  bool has_filter = false;  ///< True if a FILTER clause was folded into the call's arguments.
};

/// One item of a list such as `n=count(), sum(v)`.
struct NamedExpr {
  std::string name;  ///< Empty if none was given.
  Expr expr;
};

// These make synthetic expressions. `option` is where the user named the field, if anywhere.
Expr field_expr(FieldPath path, const Phrase& option);
Expr literal_expr(Expr::Literal value = {});
Expr call_expr(std::string_view function, std::vector<Expr> arguments);

constexpr size_t kDefaultMaxExpressionDepth = 200;
/// The cap on `max_depth`, since trees are walked recursively on the stack.
constexpr size_t kHighestMaxExpressionDepth = 1000;

// Both throw a UsageError that begins with `option` and points at the place.
Expr parse_expression(std::string_view text, const Phrase& option,
                      size_t max_depth = kDefaultMaxExpressionDepth);
std::vector<NamedExpr> parse_named_list(std::string_view text, const Phrase& option,
                                        size_t max_depth = kDefaultMaxExpressionDepth);

}  // namespace windrow
