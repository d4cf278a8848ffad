#pragma once

#include <deque>
#include <set>

#include "front/sql/sql.h"
#include "table/name_index.h"

namespace windrow::sql {

/// A table that the script reads. All its uses share one Scan.
struct Source {
  std::string name;
  TableAddress address;
  TableFacts facts;
  NameIndex columns;  ///< The outermost columns that are known so far.
  NodeIndex scan = 0;
  NodeIndex rows = 0;       ///< Its Watermark node, which comes right after its EventTime node.
  WatermarkNode watermark;  ///< This applies only once the query has a use for the table's time.
  std::optional<Expr> declared_time;
  std::optional<Expr> time;  ///< The event time, once the query has used one.
  /// True once an operator relies on its having no watermark, so that it cannot get one.
  bool stays_without_watermark = false;

  /// True if its rows may have columns beside those that are known.
  bool is_open() const { return !facts.columns || facts.has_open_fields || facts.columns->empty(); }
  /// Reads an open table through, if it ends, so that all its columns are known.
  void learn_all_columns();
};

/// Adds nodes to a plan, and knows which tables each node's rows come from.
class PlanBuilder {
 public:
  /// A plan may have this many nodes.
  static constexpr size_t kMostNodes = 2000;

  explicit PlanBuilder(const Arguments& options);

  const Arguments& options() const { return options_; }
  const Zone& zone() const { return zone_; }
  Plan& plan() { return plan_; }
  const PlanNode& node(NodeIndex index) const { return plan_.nodes[index]; }
  std::deque<Source>& sources() { return sources_; }

  /// Adds the source's Scan, the `lets` that its time may use, its EventTime and its Watermark.
  Source& add_source(Source source, std::vector<NamedExpr> lets, const Place& place);
  NodeIndex add(decltype(PlanNode::what) what, std::vector<NodeIndex> inputs, const Place& place);

  /// A name that no other column of the plan has, such as `total#3`.
  std::string new_name(std::string_view base) { return fmt::format("{}#{}", base, ++names_); }
  /// Makes `expr` a column of `rows`, which it may advance, and returns the column's path.
  FieldPath let(NodeIndex& rows, std::string_view name, Expr expr);
  /// Advances `rows` to those that meet all the conditions, which are tested in order.
  void filter(NodeIndex& rows, std::vector<Expr> conditions);
  /// What a column of `rows` is computed as, if it is a let and no operator lies between.
  Expr definition_of(NodeIndex rows, Expr expr) const;

  /// True if both differ at most in the case of names, and no table is known to have both names.
  bool means_same(const Expr& one, const Expr& other) const;
  /// The entry that means the same as `wanted`, or null. The very spelling goes first.
  const Expr* find_same(std::span<const Expr> exprs, const Expr& wanted) const;

  const std::set<size_t>& sources_of(NodeIndex rows) const { return sources_of_[rows]; }
  bool any_source_of(NodeIndex rows, const std::function<bool(const Source&)>& test) const;
  bool ends(NodeIndex rows) const;

 private:
  const Arguments& options_;
  Zone zone_;
  Plan plan_;
  std::deque<Source> sources_;
  std::vector<std::set<size_t>> sources_of_;  ///< These are indexes into `sources_`, for each node.
  size_t names_ = 0;
};

}  // namespace windrow::sql
