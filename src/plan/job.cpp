#include "plan/job.h"

#include <cctype>

#include "base/option_ids.h"

namespace windrow {

std::vector<NamedExpr> parse_lets(std::span<const std::string> lists, size_t max_depth) {
  std::vector<NamedExpr> lets;
  for (const std::string& list : lists) {
    for (NamedExpr& let : parse_named_list(list, opt::kLet, max_depth)) {
      if (let.name.empty()) let.expr.place.refuse("this needs a name, as in celsius=(temp-32)/1.8");
      lets.push_back(std::move(let));
    }
  }
  return lets;
}

std::vector<Expr> parse_conditions(std::span<const std::string> texts, size_t max_depth) {
  std::vector<Expr> conditions;
  for (const std::string& text : texts)
    conditions.push_back(parse_expression(text, opt::kWhere, max_depth));
  return conditions;
}

size_t Lookup::lets_before(const Job& job, std::span<const NamedExpr> lets) const {
  std::string named;
  for (const auto& text : {job.time, job.watermark_field, job.clock_field})
    named += text.value_or("") + ",";
  for (const Key& key : keys) named += key.of_row + ",";
  const auto words_of = [](std::string text) {
    for (char& c : text)
      c = std::isalnum(static_cast<uint8_t>(c)) || c == '_' || (c & 0x80) != 0
              ? static_cast<char>(std::tolower(static_cast<uint8_t>(c)))
              : ' ';
    return " " + text + " ";
  };
  size_t count = lets.size();
  while (count > 0 && words_of(named).find(words_of(lets[count - 1].name)) == std::string::npos)
    --count;
  return count;
}

Plan plan_of(const Job& job, const std::optional<Lookup>& lookup) {
  Plan plan{.rules = job};
  const auto then = [&](decltype(PlanNode::what) what, const char* name, std::string id = {}) {
    std::vector<NodeIndex> inputs;
    if (!plan.nodes.empty()) inputs = {plan.nodes.size() - 1};
    plan.add({std::move(what), inputs, std::move(id), name, {}, job.windows.shape.zone});
  };
  const size_t depth = job.limits.expression_depth;
  then(ScanNode{}, Job::kSource, Job::kSource);
  const std::vector<NamedExpr> lets = parse_lets(job.lets, depth);
  const auto later =
      lookup ? lets.begin() + static_cast<ptrdiff_t>(lookup->lets_before(job, lets)) : lets.end();
  if (later != lets.begin()) then(ProjectNode{.lets = {lets.begin(), later}}, Job::kWindows);
  then(EventTimeNode(job), Job::kWindows);
  then(WatermarkNode(job), Job::kWindows, "watermark");
  if (lookup) {
    const NodeIndex rows = plan.nodes.size() - 1;
    then(ScanNode{.is_read_first = true}, Lookup::kSource, Lookup::kSource);
    plan.nodes.back().inputs.clear();
    then(EventTimeNode(), Lookup::kSource);
    then(WatermarkNode(), Lookup::kSource, "end of table");
    JoinNode join{.kind = JoinNode::Kind::kLeft, .right = {.postponement = kAfterTime}};
    for (const auto& [of_row, of_table] : lookup->keys) {
      join.left.keys.push_back(field_expr({of_row}, opt::kOn));
      join.right.keys.push_back(field_expr({of_table}, opt::kOn));
    }
    then(std::move(join), "lookup", "lookup");
    plan.nodes.back().inputs = {rows, plan.nodes.size() - 2};
  }
  if (later != lets.end()) then(ProjectNode{.lets = {later, lets.end()}}, Job::kWindows);
  if (!job.where.empty()) then(FilterNode{parse_conditions(job.where, depth)}, Job::kWindows);
  then(WindowNode(job), Job::kWindows, Job::kWindows);
  then(SinkNode{}, Job::kSink, Job::kSink);
  return plan;
}

}  // namespace windrow
