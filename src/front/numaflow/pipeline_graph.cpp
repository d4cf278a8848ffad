#include "front/numaflow/pipeline_graph.h"

#include <algorithm>

#include "front/numaflow/vertex_facts.h"

namespace windrow {

PipelineGraph::PipelineGraph(const PipelineSpec& pipeline) {
  for (const VertexSpec& vertex : pipeline.vertices) places_[vertex.name].vertex = &vertex;
  for (const EdgeSpec& edge : pipeline.edges) {
    places_[edge.from].out.push_back(&edge);
    places_[edge.to].in.push_back(&edge);
  }
}

void PipelineGraph::walk_from(const VertexSpec& from,
                              const std::function<bool(const VertexSpec&)>& look) const {
  std::set<std::string> seen;
  for (std::vector<const VertexSpec*> waiting = {&from}; !waiting.empty();) {
    const Edges& edges = edges_from(*waiting.back());
    waiting.pop_back();
    for (const EdgeSpec* edge : edges) {
      if (seen.insert(edge->to).second && look(vertex(edge->to)))
        waiting.push_back(&vertex(edge->to));
    }
  }
}

bool PipelineGraph::reaches_reader_of_ids(const VertexSpec& from,
                                          const std::set<std::string>& replayed) const {
  bool is_found = false;
  walk_from(from, [&](const VertexSpec& later) {
    if (const auto* sink = std::get_if<SinkSpec>(&later.role)) {
      is_found |=
          !replayed.contains(later.name) && (std::holds_alternative<LogSpec>(sink->kind) ||
                                             std::holds_alternative<ContainerSpec>(sink->kind));
      return false;
    }
    const auto& function = std::get<UdfSpec>(later.role).function;
    is_found |= std::holds_alternative<ContainerSpec>(function);
    return std::holds_alternative<FilterSpec>(function);
  });
  return is_found;
}

Settings PipelineGraph::zone_ahead(const VertexSpec& from) const {
  std::set<Settings> zones;
  walk_from(from, [&](const VertexSpec& later) {
    const auto* udf = std::get_if<UdfSpec>(&later.role);
    if (udf != nullptr && udf->group_by) zones.insert(zone_in(*udf->group_by));
    return udf != nullptr && !udf->group_by;
  });
  return zones.size() == 1 ? *zones.begin() : Settings();
}

std::vector<const VertexSpec*> in_order_of_flow(const PipelineSpec& pipeline) {
  std::vector<const VertexSpec*> ordered;
  std::set<std::string> placed;
  while (ordered.size() < pipeline.vertices.size()) {
    for (const VertexSpec& vertex : pipeline.vertices) {
      const auto must_wait = [&](const EdgeSpec& edge) {
        return edge.to == vertex.name && !placed.contains(edge.from);
      };
      if (std::ranges::none_of(pipeline.edges, must_wait) && placed.insert(vertex.name).second)
        ordered.push_back(&vertex);
    }
  }
  return ordered;
}

}  // namespace windrow
