#include "front/sql/plan_builder.h"

#include <algorithm>

#include "base/text.h"
#include "front/options/job_options.h"
#include "front/sql/expressions.h"

namespace windrow::sql {

void Source::learn_all_columns() {
  if (!facts.scan_columns) return;
  facts.columns = std::exchange(facts.scan_columns, nullptr)();
  facts.has_open_fields = false;
  columns = NameIndex(*facts.columns);
}

PlanBuilder::PlanBuilder(const Arguments& options) : options_(options), zone_(zone_from(options)) {
  plan_.rules = job_rules_from(options);
}

Source& PlanBuilder::add_source(Source source, std::vector<NamedExpr> lets, const Place& place) {
  source.scan = source.rows = add(ScanNode(), {}, place);
  sources_of_.back() = {sources_.size()};
  if (!lets.empty())
    source.rows =
        add(ProjectNode{.lets = std::move(lets), .hides_lets = true}, {source.rows}, place);
  source.rows = add(EventTimeNode{.is_needed_for_delay = false}, {source.rows}, place);
  source.rows = add(WatermarkNode(), {source.rows}, place);
  return sources_.emplace_back(std::move(source));
}

NodeIndex PlanBuilder::add(decltype(PlanNode::what) what, std::vector<NodeIndex> inputs,
                           const Place& place) {
  if (plan_.nodes.size() == kMostNodes) {
    place.refuse(fmt::format("the script has more than {} steps; split it into several jobs",
                             with_commas(kMostNodes)));
  }
  std::set<size_t> sources;
  for (const NodeIndex input : inputs)
    sources.insert(sources_of_[input].begin(), sources_of_[input].end());
  sources_of_.push_back(std::move(sources));
  return plan_.add({.what = std::move(what), .inputs = std::move(inputs), .zone = zone_});
}

FieldPath PlanBuilder::let(NodeIndex& rows, std::string_view name, Expr expr) {
  const auto* last = plan_.nodes.back().as<ProjectNode>();
  if (rows + 1 != plan_.nodes.size() || last == nullptr || !last->hides_lets)
    rows = add(ProjectNode{.hides_lets = true}, {rows}, expr.place);
  std::vector<NamedExpr>& lets = std::get<ProjectNode>(plan_.nodes[rows].what).lets;
  return {lets.emplace_back(NamedExpr{new_name(name), std::move(expr)}).name};
}

void PlanBuilder::filter(NodeIndex& rows, std::vector<Expr> conditions) {
  if (conditions.empty()) return;
  const Place place = conditions[0].place;
  rows = add(FilterNode{{conjunction_of(std::move(conditions))}}, {rows}, place);
}

Expr PlanBuilder::definition_of(NodeIndex rows, Expr expr) const {
  for (; is_field(expr) && expr.field.size() == 1; rows = node(rows).inputs[0]) {
    if (const auto* project = node(rows).as<ProjectNode>(); project && project->hides_lets) {
      const auto let = std::ranges::find(project->lets, to_string(expr.field), &NamedExpr::name);
      if (let != project->lets.end()) expr = let->expr;
    } else if (!node(rows).as<FilterNode>() && !node(rows).as<EventTimeNode>() &&
               !node(rows).as<WatermarkNode>()) {
      break;
    }
  }
  return expr;
}

bool PlanBuilder::means_same(const Expr& one, const Expr& other) const {
  return same_expr_by(one, other, [&](const std::string& a, const std::string& b) {
    const auto has_both = [&](const Source& source) {
      return source.columns.find_exact(a) && source.columns.find_exact(b);
    };
    return a == b || (same_name(a, b) && std::ranges::none_of(sources_, has_both));
  });
}

const Expr* PlanBuilder::find_same(std::span<const Expr> exprs, const Expr& wanted) const {
  const Expr* found = nullptr;
  for (const Expr& one : exprs) {
    if (same_expr(one, wanted)) return &one;
    if (found == nullptr && means_same(one, wanted)) found = &one;
  }
  return found;
}

bool PlanBuilder::any_source_of(NodeIndex rows,
                                const std::function<bool(const Source&)>& test) const {
  return std::ranges::any_of(sources_of_[rows], [&](size_t one) { return test(sources_[one]); });
}

bool PlanBuilder::ends(NodeIndex rows) const {
  return !any_source_of(rows, [](const Source& source) { return !source.facts.ends; });
}

}  // namespace windrow::sql
