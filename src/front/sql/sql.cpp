#include "front/sql/sql.h"

#include "front/options/job_options.h"
#include "front/sql/binder.h"
#include "front/sql/optimizer.h"

namespace windrow {

SqlPlan plan_of(const SqlScript& script) {
  const sql::Script parsed = sql::parse_script(
      script.text, script.origin, job_rules_from(script.options).limits.expression_depth);
  SqlPlan plan = sql::Binder(script, parsed).bind();
  plan.settings = parsed.settings;
  sql::optimize(plan);
  JobRules& rules = plan.plan.rules;
  for (const SqlPlan::End& source : plan.sources) {
    if (!rules.skips_bad_rows && source.address->settings.contains(opt::kOnError))
      rules.skips_only_in.push_back(plan.plan.nodes[source.node].id);
  }
  rules.skips_bad_rows |= !rules.skips_only_in.empty();
  return plan;
}

}  // namespace windrow
