#include "cli/console.h"
#include "cli/pipeline_flags.h"
#include "cli/pipeline_parts.h"
#include "cli/service.h"
#include "cli/settings.h"
#include "external/udf/user_functions.h"
#include "front/numaflow/stock_images.h"

namespace windrow {
namespace {

/// The program that the user has named for the vertex, if any.
std::optional<UserFunction> user_function_of(const PipelineParts& parts, const VertexSpec& vertex,
                                             const ContainerSpec& container) {
  UserFunction function{parts.pipeline.name, vertex.name};
  function.is_stopping = [&control = parts.context.control] { return control.is_stopping(); };
  function.notify = tell;
  function.retries = container.retries;
  constexpr std::string_view kRunning = "unix:";
  const auto given = parts.replacements.functions.find(vertex.name);
  if (given == parts.replacements.functions.end()) {
    if (!parts.context.arguments.has(opt::kRunCommands) || container.command.empty())
      return std::nullopt;
    function.command = container.command;
  } else if (given->second.starts_with(kRunning)) {
    function.socket = given->second.substr(kRunning.size());
    return function;
  } else {
    function.command = {"/bin/sh", "-c", given->second};
  }
  function.environment = container.environment;
  for (const UnsupportedFeature& missing : container.missing_environment)
    tell(missing.place + ": " + missing.what);
  return function;
}

[[noreturn]] void refuse_container(const VertexSpec& vertex, const ContainerSpec& container) {
  throw UsageError(
      "windrow runs no containers, and has nothing native for {}; start its program with --udf "
      "{}=COMMAND{}{}",
      quote_path(container.image), vertex.name,
      container.command.empty() ? ""
                                : ", or let the manifest's own command run with --run-commands",
      std::holds_alternative<SinkSpec>(vertex.role)
          ? fmt::format(", or give --output {}=FILE", vertex.name)
          : "");
}

const StockImage& stock_for(const VertexSpec& vertex, const ContainerSpec& container) {
  const StockImage* stock = stock_image_of(vertex);
  if (stock == nullptr) refuse_container(vertex, container);
  tell(fmt::format("vertex {}: windrow's native {} stands in for {}", quote(vertex.name),
                   stock->does, printable(container.image)));
  return *stock;
}

/// A file's cells travel in messages as text, so the source's options for parsing them also apply
/// to later vertices.
Settings spelling_of_files(const PipelineSpec& pipeline) {
  Settings spelling;
  for (const VertexSpec& vertex : pipeline.vertices) {
    const auto* source = std::get_if<SourceSpec>(&vertex.role);
    const auto* file = source != nullptr ? std::get_if<FileSourceSpec>(&source->kind) : nullptr;
    for (const Option option : {opt::kDecimal, opt::kTypes, opt::kTimeFormat, opt::kInputTz}) {
      if (file == nullptr || !file->settings.contains(option)) continue;
      // If sources disagree, drop the option: each has parsed its own event time, and the rest is
      // inferred from the rows.
      const auto [known, is_first] = spelling.emplace(option, file->settings.at(option));
      if (!is_first && known->second != file->settings.at(option)) known->second.clear();
    }
  }
  std::erase_if(spelling, [](const auto& option) { return option.second.empty(); });
  return spelling;
}

ReadOptions reading_for(const PipelineParts& parts, const VertexSpec& vertex) {
  const auto* udf = std::get_if<UdfSpec>(&vertex.role);
  Arguments arguments =
      arguments_for(parts, {udf && udf->group_by ? udf->group_by->window : Settings()});
  arguments.options.merge(spelling_of_files(parts.pipeline));
  ReadOptions options = read_options_from(arguments);
  options.notify = [name = quote(vertex.name)](const std::string& message) {
    tell(fmt::format("vertex {}: {}", name, message));
  };
  return options;
}

Opener<Mapper> mapper_of(PipelineParts& parts, const VertexSpec& vertex,
                         const ContainerSpec& container) {
  if (const auto function = user_function_of(parts, vertex, container)) {
    const auto open =
        std::holds_alternative<SourceSpec>(vertex.role) ? open_user_transformer : open_user_mapper;
    return [open, function](MessageCounters& counters) { return open(*function, counters); };
  }
  return [&stock = stock_for(vertex, container)](MessageCounters&) { return stock.make_mapper(); };
}

std::unique_ptr<Windower> windower_of(const PipelineParts& parts, const GroupBySpec& group_by) {
  if (group_by.accumulator_timeout) return make_accumulator_windower(*group_by.accumulator_timeout);
  const WindowRules rules = job_from(arguments_for(parts, {group_by.window})).windows;
  return rules.shape.kind == WindowKind::kSession ? make_session_windower(rules)
                                                  : make_shared_windower(rules);
}

Opener<Reducer> reducer_of(PipelineParts& parts, const VertexSpec& vertex,
                           const GroupBySpec& group_by, const ContainerSpec& container) {
  const auto function = user_function_of(parts, vertex, container);
  if (!function)
    return [&stock = stock_for(vertex, container)](MessageCounters& counters) {
      return stock.make_reducer(counters);
    };
  if (parts.context.checkpoints != nullptr) {
    throw UsageError(
        "--checkpoint cannot save the state of an external reducer; leave it out, or use an "
        "aggregate vertex");
  }
  const ReduceKind kind = group_by.accumulator_timeout              ? ReduceKind::kAccumulator
                          : group_by.window.contains(opt::kSession) ? ReduceKind::kSession
                          : group_by.is_streaming                   ? ReduceKind::kReduceStream
                                                                    : ReduceKind::kReduce;
  return [function, kind](MessageCounters&) { return open_user_reducer(*function, kind); };
}

}  // namespace

Arguments arguments_for(const PipelineParts& parts, std::initializer_list<Settings> own,
                        bool gives_rows) {
  Arguments arguments = arguments_with(own, gives_rows);
  arguments.options.insert(parts.context.arguments.options.begin(),
                           parts.context.arguments.options.end());
  return arguments;
}

Traits traits_of_reducer(const PipelineParts& parts, const VertexSpec& vertex) {
  const GroupBySpec& group_by = *std::get<UdfSpec>(vertex.role).group_by;
  Traits traits;
  const auto add = [&](std::string name, std::string_view text) {
    traits.push_back({std::move(name), std::string(text), make_digest(text)});
  };
  if (group_by.accumulator_timeout) {
    add("an accumulator", to_string(Duration::exactly(*group_by.accumulator_timeout)));
  } else {
    traits = traits_of(job_from(arguments_for(parts, {group_by.window})).windows);
  }
  if (group_by.is_keyed) add("keyed", "");
  if (const StockImage* stock = stock_image_of(vertex)) add("the stock", stock->does);
  return traits;
}

void connect_function(PipelineParts& parts, const PipelinePlan::End& end) {
  using enum PipelinePlan::Kind;
  const VertexSpec& vertex = *end.vertex;
  Connectors::MakeOperator& make = parts.connectors.externals[parts.built.plan.nodes[end.node].id];
  if (end.kind == kDecode) {
    make = [reading = reading_for(parts, vertex), keeps = !parts.run.passes_only_messages](
               const auto& context) { return make_decode_operator(context, reading, keeps); };
  } else if (end.kind == kReduce) {
    const GroupBySpec& group_by = *std::get<UdfSpec>(vertex.role).group_by;
    parts.settings[parts.built.plan.nodes[end.node].id] = traits_of_reducer(parts, vertex);
    make = [&, open = reducer_of(parts, vertex, group_by, *container_of(vertex))](
               const auto& context) {
      return make_reduce_operator(context, windower_of(parts, group_by),
                                  {group_by.is_keyed, group_by.postponement}, open);
    };
  } else {
    make = [open = end.kind == kMap ? mapper_of(parts, vertex, *container_of(vertex))
                                    : Opener<Mapper>()](const auto& context) {
      return make_map_operator(context, open);
    };
  }
}

Opener<MessageSink> user_sink_of(PipelineParts& parts, const VertexSpec& vertex,
                                 const ContainerSpec& container) {
  const auto function = user_function_of(parts, vertex, container);
  if (!function) refuse_container(vertex, container);
  if (parts.context.checkpoints != nullptr) {
    tell(
        fmt::format("the sink {} is external, so after a crash it gets again what came since the "
                    "last checkpoint",
                    quote(vertex.name)));
  }
  return [function](MessageCounters&) { return open_user_sink(*function); };
}

}  // namespace windrow
