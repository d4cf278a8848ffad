#include "cli/commands.h"
#include "cli/console.h"
#include "cli/format1_jobs.h"
#include "cli/lookup_flags.h"
#include "cli/remote_outputs.h"
#include "cli/service.h"
#include "cli/settings.h"
#include "exec/table_source.h"
#include "plan/rules.h"

namespace windrow {
namespace {

/// Runs from the start or the last checkpoint. Everything is opened first, so that a wrong path is
/// reported at once.
bool attempt_job(const Job& job, const RunContext& context) {
  const Arguments& arguments = context.arguments;
  const std::optional<Lookup> lookup = lookup_from(arguments);
  Plan plan = plan_of(job, lookup);
  plan.nodes.back().what = SinkNode{arguments.all(opt::kPartitionBy)};
  const RunInputs named(context);
  fit_to_inputs(plan, arguments, named);
  ReadOptions reading = read_options_for(plan, 0, named, context);
  reading.keeps_later_fields = job.gives == Job::Gives::kRows && writes_json_rows(arguments);
  TypedInputs inputs(named.all, std::move(reading));
  TableSource source(inputs);
  RunInputs all = named;
  std::optional<LookupTable> table;
  if (lookup) all.add(table.emplace(*lookup, arguments, named, inputs).inputs());

  const std::string output = flag_of(opt::kOutput);
  OutputOpener outputs(context, all, {{output, output_path(arguments)}},
                       plan.gives_results_early());
  const std::unique_ptr<Sink> results = outputs.with_plot(
      outputs.open(OutputOpener::Target::from(arguments, output)), arguments, &job);
  Connectors connectors = connectors_of_job(source, *results, {});
  if (table) connectors.scans[Lookup::kSource] = {&table->source(), " to look rows up in"};
  JobDescription description{
      {{Job::kSource, format_traits(arguments)}}, {}, format1::reader_for(job)};
  return run_and_tell(
      context, {plan, std::move(connectors), named, outputs, std::move(description), {&inputs}});
}

}  // namespace

void run_windows(const Arguments& arguments) {
  const Job job = job_from(arguments, tell);
  checked_windowing(job);
  check_webhook_options(arguments, {output_path(arguments)});
  lookup_from(arguments);
  serve(arguments, [&](const RunContext& context) { return attempt_job(job, context); });
}

}  // namespace windrow
