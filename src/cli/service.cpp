#include "cli/service.h"

#include "base/text.h"
#include "base/url.h"
#include "cli/console.h"
#include "cli/kafka_flags.h"
#include "cli/metrics.h"
#include "cli/monitor.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "front/numaflow/manifest_words.h"
#include "front/options/missing_rows.h"
#include "io/s3/s3_client.h"
#include "plan/rules.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

void tell_of_missing_rows(const RunStats& stats, const Arguments& arguments) {
  for (const auto& [message, option] : missing_rows(stats, arguments)) {
    const auto file = option ? arguments.text(*option) : std::nullopt;
    tell(message + (!option ? ""
                    : file  ? "; see " + quote(without_secrets(*file))
                            : fmt::format("; {} FILE keeps them", *option)));
  }
}

void tell_of_ending(Ending ending, const Stats& stats, const RunContext& context) {
  const std::string rows = count_of(stats.read(), "row");
  if (ending == Ending::kWasDone) {
    tell(fmt::format(
        "this job has finished already, so there is nothing to do; remove {} to run it afresh",
        quote_path(context.checkpoints->folder())));
  } else if (ending == Ending::kPaused) {
    tell(
        fmt::format("stopped after {}; the open windows are in the checkpoint, and the same "
                    "command goes on from there",
                    rows));
  } else if (ending == Ending::kCutShort) {
    const bool drops = context.arguments.is(opt::kPartial, "drop");
    tell(Phrase("stopped after {}; {} ({} DIR keeps them open)", rows,
                drops ? "the open windows were fired, and the partial ones dropped"
                      : "the open windows were fired as they stood, so their results are partial",
                opt::kCheckpoint));
  }
}

}  // namespace

void serve(const Arguments& arguments, const std::function<bool(const RunContext&)>& attempt) {
  checkpoint_interval_from(arguments);  // Validate it before the folder is created.
  refuse_unknown_outputs(arguments);
  RunControl control;
  KafkaFlags kafka(arguments, [&] { return control.is_stopping(); });
  const S3Client s3(arguments.text(opt::kS3Endpoint), tell, [&] { return control.is_stopping(); });
  const StopSignals signals(control);
  std::optional<CheckpointStore> store;
  if (const auto folder = arguments.text(opt::kCheckpoint))
    store.emplace(real_file_system(), *folder);
  const auto metrics = serve_metrics(arguments, control);
  while (true) {
    try {
      if (!attempt({arguments, control, store ? &*store : nullptr, kafka})) StopSignals::pass_on();
      return;
    } catch (const Restart& restart) {
      if (!store || control.is_stopping()) throw;
      tell(fmt::format("{}; going back to the last checkpoint", restart.what()));
      // Avoids a busy loop if the cause lasts.
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
  }
}

bool run_and_tell(const RunContext& context, ConnectedPlan run) {
  const Arguments& arguments = context.arguments;
  std::optional<Checkpointer> checkpoints;
  if (context.checkpoints != nullptr) {
    run.job.allows_changes = arguments.has(opt::kAllowChanges);
    // A job that has read no row yet starts where it is now told to.
    if (const auto start = arguments.text(opt::kKafkaStart))
      run.job.notes.emplace_back(flag_of(opt::kKafkaStart), *start);
    Checkpointer::Options options{std::move(run.job), run.outputs.durable(),
                                  checkpoint_interval_from(arguments), tell};
    checkpoints.emplace(*context.checkpoints, std::move(options));
  }
  run.connectors.logs = run.outputs.logs();
  Ending ending{};
  RunStats stats;
  try {
    MemoryBudget memory = memory_budget_from(arguments, max_memory_from(arguments));
    const Monitor monitor(context, run.plan, run.inputs, run.rows);
    ending = run_plan(run.plan, run.connectors,
                      {.threads = thread_count(arguments),
                       .notify = tell,
                       .control = &context.control,
                       .checkpoints = checkpoints ? &*checkpoints : nullptr,
                       .memory = &memory},
                      stats);
  } catch (const OutputClosed&) {
    tell_of_missing_rows(stats, {arguments.command});
    return true;
  } catch (const StoppedBeforeRows& stopped) {
    tell(stopped.what());
    return !run.inputs.is_finite_work();
  } catch (const std::bad_alloc&) {
    throw RunError("out of memory; {}", Monitor::memory_advice(run.plan));
  }
  run.outputs.write_stats(stats);
  tell_of_ending(ending, stats, context);
  tell_of_missing_rows(stats, arguments);
  // A signal is the only way to end a service, and the usual way to end a pipe.
  return ending == Ending::kDone || ending == Ending::kWasDone || !run.inputs.is_finite_work();
}

void fit_error_rules(Plan& plan, const Arguments& arguments, const RunInputs& inputs) {
  bool& skips = plan.rules.skips_bad_rows;
  if (!arguments.has(opt::kOnError) && inputs.never_ends) {
    skips = true;
    plan.rules.skips_only_in.clear();
  }
  if (arguments.has(opt::kRejects) && !skips) {
    throw UsageError("{} keeps the rows that are skipped; add {}", opt::kRejects,
                     opt::kOnError.with("skip"));
  }
}

void fit_to_inputs(Plan& plan, const Arguments& arguments, const RunInputs& inputs) {
  fit_error_rules(plan, arguments, inputs);
  for (const PlanNode& node : plan.nodes) {
    if (!inputs.never_ends || !node.has_windows()) continue;
    const auto* native = node.as<WindowNode>();
    const WindowNode of_function{.windows = {.shape = {.kind = WindowKind::kFixed}}};
    const auto refuse = [&] {
      refuse_endless_silence(native ? *native : of_function, plan.has_watermark());
      refuse_endless_wait(plan, node);
    };
    node.place.empty() ? refuse() : in_manifest_words(node.place, refuse);
  }
}

ReadOptions read_options_for(const Plan& plan, NodeIndex scan, const RunInputs& named,
                             const RunContext& context) {
  ReadOptions reading = read_options_from(context.arguments);
  fit_reading(reading, plan, scan, named, context);
  return reading;
}

void fit_reading(ReadOptions& reading, const Plan& plan, NodeIndex scan, const RunInputs& named,
                 const RunContext& context) {
  const WatermarkNode& source = plan.watermark_of(scan);
  const auto time =
      std::find_if(plan.nodes.begin() + static_cast<ptrdiff_t>(scan), plan.nodes.end(),
                   [](const PlanNode& node) { return node.as<EventTimeNode>(); });
  reading.needs_event_times = time != plan.nodes.end() &&
                              time_use_after(plan, time - plan.nodes.begin()) == TimeUse::kRequired;
  const bool has_other_streams =
      std::ranges::count(plan.all<ScanNode>(), false, &ScanNode::is_read_first) > 1;
  reading.passes_over_silence = source.idle || named.never_ends || has_other_streams;
  reading.infers_as_rows_come =
      named.has_streams || (plan.gives_results_early() && !named.are_all_files());
  reading.rejects_ambiguous_values = named.never_ends && plan.rules.skips_bad_rows;
  reading.skips_bad_rows = reading.skips_long_lines = plan.rules.skips_bad_rows;
  reading.is_stopping = [&control = context.control] { return control.is_stopping(); };
}

}  // namespace windrow
