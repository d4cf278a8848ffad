#pragma once

#include "front/sql/syntax.h"

namespace windrow::sql {

/// Reads queries by recursive descent, and leaves their expressions to the expression parser.
class QueryParser final : private Parser::Dialect {
 public:
  /// Windows and subqueries within expressions are added to `script`.
  QueryParser(TokenCursor tokens, size_t max_expression_depth, Script& script)
      : parser_(std::move(tokens), max_expression_depth, this),
        tokens_(parser_.tokens()),
        script_(script) {}

  Parser& expressions() { return parser_; }
  bool sees_query() const;
  std::shared_ptr<const Query> query();
  /// Reads `name [(columns)] AS query`.
  NamedQuery named_query();
  /// Reads a name or a quoted input.
  TableRef plain_table();
  /// Reads a list of names in parentheses, if one comes next.
  std::vector<Name> column_names();

 private:
  // Queries, in query_parser.cpp.
  Query::Term term();
  Select select();
  SelectItem select_item();
  void group_by(Select& select);
  OrderBy order_by();
  SortKey direction(Expr expr);
  std::optional<LimitNode> limit();
  uint64_t count();

  // Expressions and windows, in query_parser.cpp.
  std::optional<Expr> own_operand() override;
  Expr after_call(Expr call) override;
  Expr subquery(std::string_view function, size_t begin);
  std::vector<Expr> expression_list();
  WindowSpec window_spec();
  OverNode::Frame frame();
  std::optional<int64_t> frame_bound(bool counts_rows, bool is_start);

  // Tables, in table_parser.cpp.
  FromClause from_clause();
  std::optional<JoinStep> join_type();
  void join_table(JoinStep& step);
  TableRef table();
  TableRef table_function();
  WindowRef window_function(const Name& function);
  void window_data(WindowRef& window);
  void take_alias(TableRef& table);

  Name name(std::string_view wanted);
  std::optional<Name> alias();
  void enter();

  Parser parser_;
  TokenCursor& tokens_;
  Script& script_;
  size_t nesting_ = 0;
};

}  // namespace windrow::sql
