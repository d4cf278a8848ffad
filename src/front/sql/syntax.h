#pragma once

// A script as it was parsed. No name in it has been resolved.

#include <memory>
#include <variant>

#include "front/sql/script_settings.h"
#include "front/sql/table_definition.h"
#include "plan/nodes.h"

namespace windrow::sql {

/// Subqueries and views may be nested this deep.
constexpr size_t kMostNesting = 32;
constexpr size_t kMostJoins = 64;    ///< A script may have this many joins.
constexpr size_t kMostWindows = 64;  ///< A WINDOW clause may name this many.

// Expressions hold SQL's own forms as calls of these names. Their last argument is an index into
// one of the Script's lists.

/// A call and its index in `Script::windows`.
constexpr std::string_view kOver = "$over";
/// These have an index in `Script::subqueries`.
constexpr std::string_view kExists = "$exists";
constexpr std::string_view kSubquery = "$subquery";

struct Name {
  std::string text;
  Place place;
};

/// What follows OVER, or a name in the WINDOW clause.
struct WindowSpec {
  Place place;
  std::optional<Name> base;  ///< The named window that this one extends.
  std::vector<Expr> keys;
  std::vector<SortKey> order;
  std::optional<OverNode::Frame> frame;
};

struct Query;
struct TableRef;

/// An input, given as a quoted text.
struct InputRef {
  std::string address;
};
/// A table, a view or a query of the WITH clause.
struct NameRef {
  std::string name;
};
/// TUMBLE, HOP, CUMULATE or SESSION.
struct WindowRef {
  std::string function;
  std::shared_ptr<const TableRef> data;
  std::vector<Expr> keys;
  Expr time;
  std::vector<Expr> intervals;  ///< In the order of the function's positional arguments.
};
struct UnnestRef {
  Expr list;
};
struct JoinStep;
/// Tables that are joined from left to right.
struct FromClause {
  std::vector<JoinStep> steps;
};

struct TableRef {
  std::variant<NameRef, InputRef, std::shared_ptr<const Query>, WindowRef, UnnestRef, FromClause>
      what;
  Place place;
  std::optional<Name> alias;
  std::vector<Name> column_aliases;
};

/// One table of a FROM clause. All but the first say how it is joined to those before it.
struct JoinStep {
  TableRef table;
  Place place;
  JoinNode::Kind kind = JoinNode::Kind::kInner;
  bool is_asof = false;
  std::optional<Expr> as_of;  ///< The time of FOR SYSTEM_TIME AS OF.
  std::optional<Expr> on;
  std::vector<Name> using_columns;
};

struct SelectItem {
  /// `*` or `table.*`.
  struct Star {
    std::optional<std::string> table;
    std::vector<Name> excluded;
  };

  std::variant<Expr, Star> what;
  std::optional<std::string> alias;
  Place place;
};

struct Select {
  Place place;
  bool is_distinct = false;
  std::vector<SelectItem> items;
  FromClause from;
  std::optional<Expr> where;
  std::optional<Place> group_place;  ///< It is set if there is a GROUP BY.
  bool groups_by_all = false;
  std::vector<Expr> group_by;
  std::optional<Expr> having;
  std::vector<std::pair<Name, WindowSpec>> windows;
  std::optional<Expr> qualify;
};

/// A view, or a query of the WITH clause.
struct NamedQuery {
  Name name;
  std::vector<Name> columns;
  std::shared_ptr<const Query> query;
};

struct OrderBy {
  Place place;
  std::vector<SortKey> keys;
  std::optional<SortKey> all;  ///< For ORDER BY ALL, this has the direction.
};

struct Query {
  /// One operand of a UNION, or the only one.
  struct Term {
    std::variant<Select, std::shared_ptr<const Query>> what;
    Place place;
    bool removes_duplicates = false;  ///< True if a UNION without ALL comes before it.
  };

  std::vector<NamedQuery> with;
  std::vector<Term> terms;
  std::optional<OrderBy> order;
  std::optional<LimitNode> limit;
};

/// A SELECT, or an INSERT if it has a target.
struct Output {
  std::optional<TableRef> target;
  std::vector<Name> target_columns;
  std::shared_ptr<const Query> query;
};

struct Script {
  std::vector<std::variant<TableDefinition, NamedQuery, Output>> statements;
  std::vector<WindowSpec> windows;
  std::vector<std::shared_ptr<const Query>> subqueries;
  ScriptSettings settings;
  bool is_explained = false;
};

/// Throws a UsageError that gives a line and a column.
Script parse_script(std::string_view text, const Phrase& origin, size_t max_expression_depth);

}  // namespace windrow::sql
