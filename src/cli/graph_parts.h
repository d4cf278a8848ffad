#pragma once

#include <map>

#include "cli/output_opener.h"
#include "graph/run_graph.h"
#include "http/site.h"
#include "kafka/producer.h"
#include "numaflow/pipeline_spec.h"
#include "runtime/traits.h"

namespace windrow {

/// What `--input`, `--output` and `--udf` say, by vertex.
struct Replacements {
  using ByVertex = std::map<std::string, std::string>;

  /// Throws a UsageError for a vertex that is not there, or not of the option's kind.
  Replacements(const Arguments& arguments, const PipelineSpec& pipeline);

  bool replaces(const VertexSpec& vertex) const {
    return inputs.contains(vertex.name) || outputs.contains(vertex.name);
  }

  ByVertex inputs;
  ByVertex outputs;
  ByVertex functions;
};

/// What the vertices of one attempt at a pipeline share while they are made.
struct GraphParts {
  /// Notes what must be the same when the vertex resumes.
  void add_traits(const VertexSpec& vertex, const Traits& own);
  /// The value of a Secret's key, from the folder that `--secrets` names.
  std::string secret(const SecretSpec& secret) const;
  std::shared_ptr<KafkaCluster> cluster_for(const KafkaSpec& kafka) const;

  const RunContext& context;
  const PipelineSpec& pipeline;
  const Replacements& replacements;

  RunInputs inputs;  ///< Of all sources. Only their kinds and files are kept here.
  Traits traits;
  std::map<uint16_t, std::shared_ptr<HttpSite>> sites;  ///< By the port that was asked for.
  /// By brokers and properties.
  std::map<std::pair<std::string, KafkaProperties::Map>, std::shared_ptr<KafkaProducer>> producers;
};

// Each throws a UsageError if the vertex cannot be run.

std::unique_ptr<MessageSource> open_source(GraphParts& parts, const VertexSpec& vertex);
/// Empty if the source has none.
Opener<Mapper> transformer_of(GraphParts& parts, const VertexSpec& vertex);

std::unique_ptr<Vertex> make_udf_vertex(GraphParts& parts, const VertexSpec& vertex,
                                        std::unique_ptr<Account> account);

Opener<MessageSink> open_sink(GraphParts& parts, const VertexSpec& vertex, OutputOpener& outputs);
Opener<MessageSink> user_sink_of(GraphParts& parts, const VertexSpec& vertex,
                                 const ContainerSpec& container);

}  // namespace windrow
