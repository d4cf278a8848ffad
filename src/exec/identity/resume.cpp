#include "exec/identity/resume.h"

#include "base/option_ids.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

/// Format 1 has no identities, so they are found by binding the plan that saved it. That also
/// leaves each source with its layout in the present format.
void identify_format_1(const Connectors& connectors, SavedRun& run) {
  const RunOptions quiet;
  const auto& [plan, settings, misfit] = *run.format_1_job;
  Dataflow dataflow(plan, connectors, quiet, false);
  dataflow.bind(run);
  for (const auto& one : dataflow.operators()) one->load_layout(run.parts_of(one->node().id));
  PlanIdentity identity(plan, dataflow.operators(), settings);
  std::vector<SavedOperator> operators;
  for (const auto& one : dataflow.operators()) {
    const auto saved = std::ranges::find(run.operators, one->node().id, &SavedOperator::id);
    SavedOperator& own = operators.emplace_back(SavedOperator{one->node().id});
    if (saved != run.operators.end()) own = std::move(*saved);
    if (one->node().as<ScanNode>()) own.parts.clear();
  }
  identity.add_to(operators);
  run.operators = std::move(operators);
}

std::string list_of(const JobChanges& changes) {
  std::string list;
  for (const auto& [label, what, effect] : changes.to_allow)
    list += fmt::format("\n  {}: {}; {}", label, what, effect);
  for (const Phrase& kept : changes.kept) list += fmt::format("\n  kept: {}", kept);
  return list;
}

}  // namespace

void bind_to_state(Dataflow& dataflow, PlanIdentity& identity, const Connectors& connectors,
                   const RunOptions& options, RunStage stage, SavedRun& run) {
  if (stage < RunStage::kRunning) return dataflow.bind(run);
  if (run.format_1_job) {
    identify_format_1(connectors, run);
  } else if (stage == RunStage::kRunning && !run.has_rows()) {
    // No row depends on the layouts yet, and the options that they came from may have changed.
    for (SavedOperator& saved : run.operators) {
      if (saved.identity.kind == "scan") saved.parts.clear();
    }
  }
  dataflow.bind(run);
  const JobChanges changes = identity.take_over(run);
  Checkpointer& checkpoints = *options.checkpoints;
  if (changes.misfit) checkpoints.refuse(*changes.misfit);
  if (stage == RunStage::kFinished && !changes.to_allow.empty())
    checkpoints.refuse("that one has finished, and " + changes.to_allow[0].what);
  if (stage == RunStage::kFinished && changes.of_results)
    checkpoints.refuse("that one has finished, and " + *changes.of_results);
  if (!changes.to_allow.empty() && !checkpoints.job().allows_changes) {
    throw RunError(
        "the checkpoint in {} is of another job; give {} to go on with the changes below, or name "
        "another folder{}",
        quote_path(checkpoints.folder()), opt::kAllowChanges, list_of(changes));
  }
  if (!changes.to_allow.empty()) options.notify("the job has changed:" + list_of(changes));
  if (changes.moves_state) checkpoints.runs().rewrite_all();
}

}  // namespace windrow
