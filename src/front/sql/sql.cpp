#include "front/sql/sql.h"

#include "front/options/job_options.h"
#include "front/sql/binder.h"
#include "front/sql/optimizer.h"

namespace windrow {

SqlPlan plan_of(const SqlScript& script) {
  const sql::Script parsed = sql::parse_script(
      script.text, script.origin, job_rules_from(script.options).limits.expression_depth);
  SqlPlan plan = sql::Binder(script, parsed).bind();
  sql::optimize(plan);
  return plan;
}

}  // namespace windrow
