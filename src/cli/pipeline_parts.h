#pragma once

#include <map>

#include "cli/kafka_flags.h"
#include "cli/service.h"
#include "external/messages/message_operators.h"
#include "front/numaflow/pipeline_plan.h"
#include "io/http/site.h"

namespace windrow {

/// What `--input`, `--output` and `--udf` say, by vertex.
struct Replacements {
  using ByVertex = std::map<std::string, std::string>;

  /// Throws a UsageError for a vertex that does not exist, or is of the wrong kind for the option.
  Replacements(const Arguments& arguments, const PipelineSpec& pipeline);

  bool replaces(const VertexSpec& vertex) const {
    return inputs.contains(vertex.name) || outputs.contains(vertex.name);
  }

  ByVertex inputs;
  ByVertex outputs;
  ByVertex functions;
};

/// What the vertices of one attempt at a pipeline share while they are made.
struct PipelineParts {
  /// The value of a Secret's key, from the folder that `--secrets` names.
  std::string secret(const SecretSpec& secret) const;
  std::shared_ptr<KafkaCluster> cluster_for(const KafkaSpec& kafka) const;

  /// The context of a file source or sink, which has its own settings beside the run's.
  const RunContext& context_of(const PipelinePlan::End& end, const Settings& own,
                               std::vector<std::string> paths = {});
  /// What checkpoints and messages call a sink.
  std::string name_of_sink(const VertexSpec& vertex) const;

  const RunContext& context;
  const PipelineSpec& pipeline;
  const Replacements& replacements;
  const PipelineRun& run;
  PipelinePlan built;

  RunInputs inputs;  ///< The inputs of all sources.
  NodeSettings settings;
  std::map<uint16_t, std::shared_ptr<HttpSite>> sites;  ///< Keyed by the requested port.
  Connectors connectors;
  std::vector<const TypedInputs*> row_inputs;

  /// Owns what the connectors point to, and destroys the newest first.
  struct Kept {
    template <class T>
    T& keep(std::unique_ptr<T> made) {
      return *static_cast<T*>(all.emplace_back(std::move(made)).get());
    }
    ~Kept() {
      while (!all.empty()) all.pop_back();
    }
    std::vector<std::shared_ptr<void>> all;
  } kept;
};

// Each function below connects one end of the plan, and throws a UsageError if its vertex cannot
// run.

/// Opens a source's inputs. Call the result to connect the source, once the plan has been fitted to
/// all inputs.
std::function<void()> open_source(PipelineParts& parts, const PipelinePlan::End& end);
void connect_function(PipelineParts& parts, const PipelinePlan::End& end);
void connect_sink(PipelineParts& parts, const PipelinePlan::End& end, OutputOpener& outputs);

Opener<MessageSink> user_sink_of(PipelineParts& parts, const VertexSpec& vertex,
                                 const ContainerSpec& container);

/// The flags of the run, with those of one vertex.
Arguments arguments_for(const PipelineParts& parts, std::initializer_list<Settings> own,
                        bool gives_rows = false);
/// What the state of a reducer's container depends on: its windows, and the stock that it runs.
Traits traits_of_reducer(const PipelineParts& parts, const VertexSpec& vertex);

}  // namespace windrow
