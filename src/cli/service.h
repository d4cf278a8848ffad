#pragma once

#include "cli/output_opener.h"
#include "exec/checkpointer.h"
#include "exec/run.h"
#include "front/options/job_options.h"
#include "io/connector/typed_inputs.h"

namespace windrow {

// The setup and reporting that `aggregate`, `assign`, `sql` and `run` share.

/// Sets up signals, the checkpoint folder and metrics, and calls `attempt`, again whenever it
/// throws a Restart. `attempt` returns false if it was stopped with work left to do.
void serve(const Arguments& arguments, const std::function<bool(const RunContext&)>& attempt);

/// Fits the plan's rules to its inputs: by default, bad rows are skipped if those never end.
void fit_error_rules(Plan& plan, const Arguments& arguments, const RunInputs& inputs);
/// Does the same, and throws a UsageError if the plan would never give a result.
void fit_to_inputs(Plan& plan, const Arguments& arguments, const RunInputs& inputs);

/// How the rows of one Scan node are read from `named`.
ReadOptions read_options_for(const Plan& plan, NodeIndex scan, const RunInputs& named,
                             const RunContext& context);
/// Sets those of the options above that depend on the plan and the inputs.
void fit_reading(ReadOptions& reading, const Plan& plan, NodeIndex scan, const RunInputs& named,
                 const RunContext& context);

/// What one attempt at a plan is run with.
struct ConnectedPlan {
  const Plan& plan;
  Connectors connectors;
  const RunInputs& inputs;
  OutputOpener& outputs;
  JobDescription job;
  std::vector<const TypedInputs*> rows;  ///< The sources that are read as columns.
};

/// Runs the plan with the options in the arguments, and reports what became of the rows. Returns
/// false if it was stopped with work left to do.
bool run_and_tell(const RunContext& context, ConnectedPlan run);

}  // namespace windrow
