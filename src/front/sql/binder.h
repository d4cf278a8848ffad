#pragma once

#include <map>

#include "front/sql/catalog.h"
#include "front/sql/stages.h"

namespace windrow::sql {

/// Resolves a script's names, and turns its queries into a plan.
class Binder {
 public:
  Binder(const SqlScript& given, const Script& script)
      : given_(given),
        script_(script),
        planning_(given.options),
        catalog_(given, builder(), script.settings.is_batch) {}

  SqlPlan bind();

 private:
  class SelectBinder;

  /// A table, a view or a query of a WITH clause. It is bound when it is first used, and all its
  /// uses share the result.
  struct Definition {
    std::string name;
    std::variant<const TableDefinition*, const NamedQuery*> what;
    Definition* previous;  ///< The definitions that it can see are a list that begins here.
    std::optional<BoundTable> bound;
  };
  /// The queries that write to one table.
  struct Target {
    std::optional<TableAddress> address;
    std::vector<NodeIndex> rows;
    Place place;
  };

  PlanBuilder& builder() { return planning_.builder; }

  // Statements and queries, in binder.cpp.
  void define(const Name& name, decltype(Definition::what) what);
  Definition* find_definition(std::string_view name) const;
  [[noreturn]] void refuse_unknown_table(const std::string& name, const Place& place) const;
  BoundTable named_table(const std::string& name, const Place& place);
  BoundTable query(const Query& parsed);
  BoundTable term(const Query::Term& parsed, const OrderBy* order);
  BoundTable union_of(std::span<const Query::Term> terms);
  void add_output(const Output& output);
  NodeIndex result_rows(BoundTable table, const Place& place);
  NodeIndex inserted_rows(BoundTable table, const TableDefinition& target, const Output& output);

  // The FROM clause, in from_clause.cpp.

  /// Takes those of `where` that say how its tables are joined.
  BoundTable from_clause(const FromClause& from, std::vector<Expr>& where);
  BoundTable table_of(const TableRef& parsed);
  BoundTable windowed(const WindowRef& call, const Place& place);
  void unnest(BoundTable& table, const JoinStep& step, const UnnestRef& call);
  BoundTable joined(BoundTable left, const JoinStep& step, std::vector<Expr>* where);
  /// Applies a condition that has a subquery in it.
  void filter_by_subquery(BoundTable& table, const Expr& condition);
  void semi_join(BoundTable& table, const Expr& test, JoinNode::Kind kind);
  /// Joins `table` with the one row of each subquery in `expr`, and makes `expr` use that.
  void join_scalar_subqueries(BoundTable& table, Expr& expr);
  const Query& subquery_in(const Expr& call) const;

  // SELECT, in select.cpp.
  BoundTable select(const Select& parsed, const OrderBy* order);

  const SqlScript& given_;
  const Script& script_;
  Planning planning_;
  Catalog catalog_;
  std::deque<Definition> definitions_;
  Definition* visible_ = nullptr;
  size_t nesting_ = 0;
  size_t origins_ = 0;
  std::vector<std::pair<std::string, Target>> targets_;
};

/// Gives the first of `columns` these names.
void rename(std::vector<BoundColumn>& columns, std::span<const Name> names);
/// Resolves the names in an expression about single rows of `table`.
Expr resolved(const Expr& expr, const BoundTable& table);
/// Throws a UsageError if `expr` has an aggregate or an OVER, which `clause` cannot have.
void refuse_all_but_row_values(const Expr& expr, std::string_view clause);
/// The keys of an ORDER BY, where `resolve` knows all that is not a position among `columns`.
std::vector<SortKey> sort_keys(const OrderBy& order,
                               const std::function<std::vector<Expr>()>& columns,
                               const std::function<Expr(const Expr&)>& resolve);
/// Drops all rows of `table` that equal an earlier one.
void remove_duplicates(Planning& planning, BoundTable& table, const Place& place);
/// True if the query gives exactly one row, because it aggregates with no GROUP BY.
bool gives_one_row(const Query& query);
bool has_groups(const Select& select);

}  // namespace windrow::sql
