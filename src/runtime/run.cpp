#include "runtime/run.h"

#include "runtime/pipeline.h"
#include "runtime/plan.h"

namespace windrow {

void check_job(const Job& job) { checked_windowing(job); }

void run_job(const Job& job, Inputs& inputs, const Outputs& outputs, const RunOptions& options,
             Stats& stats) {
  const Plan plan(job, inputs);
  outputs.tell_roles(plan.results.roles());
  outputs.results->begin(plan.results.names());
  run_pipeline(plan, inputs, outputs, options, stats);
  // Results last: once they are there, so is the account of what is missing from them.
  for (Sink* sink : {outputs.late, outputs.rejects, outputs.results}) {
    if (sink != nullptr) sink->commit();
  }
}

}  // namespace windrow
