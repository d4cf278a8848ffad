#include "cli/commands.h"
#include "cli/console.h"
#include "cli/format1_jobs.h"
#include "cli/pipeline_flags.h"
#include "cli/pipeline_parts.h"
#include "cli/service.h"
#include "cli/settings.h"
#include "plan/rules.h"

namespace windrow {
namespace {

/// A pipeline's checkpoints have this note if the job began in a release whose vertices passed only
/// messages.
constexpr const char* kPassesMessages = "vertices that pass only messages";

void at_place_of(const VertexSpec& vertex, const std::function<void()>& task) {
  try {
    task();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}: {}", vertex.place, vertex.title(), error.message());
  }
}

void refuse_unsupported(const PipelineSpec& pipeline, const Replacements& replacements) {
  std::string all;
  const auto add = [&](const std::vector<UnsupportedFeature>& unsupported) {
    for (const UnsupportedFeature& feature : unsupported)
      all += fmt::format("\n{}: {}", feature.place, feature.what);
  };
  add(pipeline.unsupported);
  for (const VertexSpec& vertex : pipeline.vertices) {
    if (!replacements.replaces(vertex)) add(vertex.unsupported);
  }
  if (!all.empty()) throw UsageError("windrow cannot run this pipeline as it stands:{}", all);
}

std::vector<OutputName> sink_files_of(const PipelineParts& parts) {
  std::vector<OutputName> names;
  for (const VertexSpec& vertex : parts.pipeline.vertices) {
    const auto* file = kind_of<SinkSpec, FileSinkSpec>(vertex);
    if (parts.replacements.outputs.contains(vertex.name)) {
      names.push_back({fmt::format("{} {}", opt::kOutput, vertex.name),
                       parts.replacements.outputs.at(vertex.name)});
    } else if (file != nullptr) {
      const Arguments own = arguments_with({file->settings});
      names.push_back({parts.name_of_sink(vertex), output_path(own)});
      if (const auto plot = own.text(opt::kPlot)) names.push_back({flag_of(opt::kPlot), *plot});
    }
  }
  return names;
}

/// State from a release whose vertices passed only messages has keys and values in that form.
bool began_with_messages(CheckpointStore* checkpoints) {
  const auto newest =
      checkpoints != nullptr ? Checkpointer::read_newest(*checkpoints) : std::nullopt;
  return newest && (newest->format == 1 || std::ranges::count(newest->notes, kPassesMessages,
                                                              &JobNotes::value_type::first) > 0);
}

/// The logs of late and bad rows use the windows' zone, and the file sinks' time format and formula
/// guard. Returns those of these options on which all vertices agree.
Settings log_options_of(const PipelineSpec& pipeline) {
  std::map<Option, std::set<std::vector<std::string>>> wanted;
  for (const VertexSpec& vertex : pipeline.vertices) {
    if (const auto* udf = std::get_if<UdfSpec>(&vertex.role); udf != nullptr && udf->group_by)
      wanted[opt::kTz].insert(arguments_with({udf->group_by->window}).all(opt::kTz));
    if (const auto* file = kind_of<SinkSpec, FileSinkSpec>(vertex)) {
      for (const Option option : {opt::kTimeOutput, opt::kGuardFormulas, opt::kNoGuardFormulas})
        wanted[option].insert(arguments_with({file->settings}).all(option));
    }
  }
  Settings agreed;
  for (const auto& [option, values] : wanted) {
    if (values.size() == 1 && !values.begin()->empty()) agreed[option] = *values.begin();
  }
  return agreed;
}

/// Runs from the start or the last checkpoint. `one_job` is the equivalent single command, if there
/// is one.
bool attempt_pipeline(const PipelineSpec& pipeline, const Replacements& replacements,
                      const std::optional<Arguments>& one_job, const RunContext& context) {
  using enum PipelinePlan::Kind;
  PipelineRun run{context.arguments.options,
                  {},
                  one_job.has_value(),
                  !one_job && began_with_messages(context.checkpoints)};
  for (const VertexSpec& vertex : pipeline.vertices) {
    if (replacements.replaces(vertex)) run.replayed.insert(vertex.name);
  }
  PipelineParts parts{context, pipeline, replacements, run, plan_of(pipeline, run)};
  const auto for_each_end = [&](std::initializer_list<PipelinePlan::Kind> kinds, const auto& task) {
    for (const PipelinePlan::End& end : parts.built.ends) {
      if (std::ranges::count(kinds, end.kind) > 0) at_place_of(*end.vertex, [&] { task(end); });
    }
  };

  // The sources come first, since much depends on whether they end.
  std::vector<std::function<void()>> sources;
  for_each_end({kRowSource, kMessageSource},
               [&](const auto& end) { sources.push_back(open_source(parts, end)); });
  Plan& plan = parts.built.plan;
  fit_to_inputs(plan, context.arguments, parts.inputs);
  for (const auto& connect : sources) connect();

  Arguments& for_logs = parts.kept.keep(std::make_unique<Arguments>(context.arguments));
  // A log that an older release began keeps its style.
  if (!run.passes_only_messages) for_logs.options.merge(log_options_of(pipeline));
  const RunContext& log_context = parts.kept.keep(std::make_unique<RunContext>(
      RunContext{for_logs, context.control, context.checkpoints, context.kafka}));
  OutputOpener& outputs = parts.kept.keep(std::make_unique<OutputOpener>(
      log_context, parts.inputs, sink_files_of(parts), plan.gives_results_early()));
  for_each_end({kDecode, kEncode, kMap, kReduce},
               [&](const auto& end) { connect_function(parts, end); });
  for_each_end({kMessageSink, kRowSink},
               [&](const auto& end) { connect_sink(parts, end, outputs); });
  JobDescription job{parts.settings, {}, format1::reader_for(parts)};
  if (one_job)
    job = {{{Job::kSource, format_traits(*one_job)}}, {}, format1::reader_for(job_from(*one_job))};
  if (run.passes_only_messages) job.notes.emplace_back(kPassesMessages, "");
  return run_and_tell(context, {plan, std::move(parts.connectors), parts.inputs, outputs,
                                std::move(job), parts.row_inputs});
}

}  // namespace

void run_pipeline_file(Arguments typed) {
  PipelineSpec pipeline = pipeline_from(typed);
  if (typed.has(opt::kDelay)) {
    if (!pipeline.watermark.contains(opt::kDelay)) {
      throw UsageError(
          "--delay takes the place of maxDelay, but this pipeline's watermark has none; leave it "
          "out");
    }
    pipeline.watermark[opt::kDelay] = typed.all(opt::kDelay);
    check_watermark(watermark_of(pipeline), true);
  }
  const Replacements replacements(typed, pipeline);
  refuse_unsupported(pipeline, replacements);
  if (!typed.has(opt::kDelay)) drop_default_delay_over_files(pipeline, replacements.inputs);

  Arguments arguments{typed.command, {}, typed.options};
  for (const Option option : {opt::kInput, opt::kOutput, opt::kUdf, opt::kDelay})
    arguments.options.erase(option);
  arguments.options.insert(pipeline.run.begin(), pipeline.run.end());
  std::optional<Arguments> one_job;
  if (replacements.inputs.empty() && replacements.outputs.empty()) one_job = as_one_job(pipeline);
  for (const auto& [option, values] : one_job ? arguments.options : Settings())
    one_job->options[option] = values;
  if (is_kafka_address(arguments.text(opt::kLate).value_or("")) ||
      is_kafka_address(arguments.text(opt::kRejects).value_or(""))) {
    arguments.options.merge(shared_kafka_client(pipeline).value_or(Settings()));
  }
  serve(arguments, [&](const RunContext& context) {
    return attempt_pipeline(pipeline, replacements, one_job, context);
  });
}

}  // namespace windrow
