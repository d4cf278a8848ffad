#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/expr/syntax.h"
#include "compute/expr/token_cursor.h"

namespace windrow {

/// Reads expressions by precedence climbing. Syntax becomes calls of these functions:
///
///   + - * / % || = != < <= > >= not   as written; `-x` is "unary -" and `+x` is "unary +"
///   and, or                           with all the operands of a chain
///   in, between, like, ilike          with the subject first; `not in` is "not" around "in"
///   "is null", "is distinct from"     `is true` and `is false` become `if`
///   case                              condition, result, ..., and the else result if there is one
///   "case of"                         the subject, then likewise with values for conditions
///   int, float, ..., try_int, ...     the casts; `decimal` also has a precision and a scale
///   list_value                        `[a, b]` and `array[a, b]`
///   interval                          with its duration as text, such as `1h30m`
class Parser {
 public:
  /// What SQL adds to expressions. It reads its tokens from the same cursor.
  class Dialect {
   public:
    virtual ~Dialect() = default;
    /// Reads an operand if one of its own comes next, such as `EXISTS (...)`.
    virtual std::optional<Expr> own_operand() = 0;
    /// Reads what may follow a call, such as `OVER (...)`.
    virtual Expr after_call(Expr call) = 0;
  };

  Parser(TokenCursor tokens, size_t max_depth, Dialect* dialect = nullptr);

  Expr whole_expression();
  std::vector<NamedExpr> whole_list();

  /// Reads an expression, and stops at the first token that cannot continue it.
  Expr next_expression() { return expression().expr; }
  TokenCursor& tokens() { return tokens_; }

 private:
  /// From the loosest binding to the tightest.
  enum class Level { kOr, kAnd, kNot, kIs, kComparison, kJoin, kSum, kProduct, kSign };

  struct Tree {
    Expr expr;
    size_t depth = 1;
  };

  // Operators, in parser.cpp.
  Tree expression(Level loosest = Level::kOr);
  std::optional<Level> next_operator() const;
  Tree prefixed();
  Tree infix(Tree left, Level level, size_t begin);
  Tree comparison(Tree left, size_t begin);
  Tree is_test(Tree subject, size_t begin);

  // Operands, in parser_operands.cpp.
  Tree operand();
  Tree literal(Expr::Literal value, size_t begin) const;
  Tree number(bool negative, size_t begin);
  Tree list();
  Tree field();
  Tree function_call();
  void cast_arguments(Tree& tree);
  /// Reads the words with which some calls begin. Returns true if arguments follow.
  bool special_start(Tree& tree);
  Tree end_of_call(Tree tree, const Token& name);
  Tree case_expression();
  Tree interval();
  /// Reads a unit that Flink writes without quotes, as a text.
  Tree unit_word();
  /// Reads a type, and casts `subject` to it. `prefix` begins the function's name.
  Tree cast(Tree subject, size_t begin, std::string_view prefix = {});
  Tree filtered(Tree aggregate);

  /// A call that starts at `begin`. Its place grows with each argument, and with `finished`.
  Tree call(std::string function, size_t begin) const;
  Tree call(std::string function, size_t begin, Tree first) const;
  void add(Tree& call, Tree argument) const;
  Tree finished(Tree call) const;
  Phrase too_deep() const;

  TokenCursor tokens_;
  size_t max_depth_;
  Dialect* dialect_;
  size_t nesting_ = 0;  ///< Parentheses add to this, though not to the tree's depth.
};

}  // namespace windrow
