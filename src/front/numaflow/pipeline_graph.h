#pragma once

#include <functional>
#include <map>
#include <set>

#include "front/numaflow/pipeline_spec.h"

namespace windrow {

/// A pipeline's vertices and edges, indexed to find what lies before and after a vertex.
class PipelineGraph {
 public:
  using Edges = std::vector<const EdgeSpec*>;

  /// `pipeline` must outlive this.
  explicit PipelineGraph(const PipelineSpec& pipeline);

  const VertexSpec& vertex(const std::string& name) const { return *places_.at(name).vertex; }
  const Edges& edges_from(const VertexSpec& vertex) const { return places_.at(vertex.name).out; }
  const Edges& edges_to(const VertexSpec& vertex) const { return places_.at(vertex.name).in; }

  /// True if the vertex's messages can reach a function or a log with their ids intact. The
  /// `replayed` sinks do not count.
  bool reaches_reader_of_ids(const VertexSpec& from, const std::set<std::string>& replayed) const;
  /// The zone of the first windows downstream of the vertex, if they all agree.
  Settings zone_ahead(const VertexSpec& from) const;

 private:
  struct Place {
    const VertexSpec* vertex = nullptr;
    Edges in;
    Edges out;
  };

  /// Calls `look` for each vertex downstream of `from`, and continues past those for which it
  /// returns true.
  void walk_from(const VertexSpec& from, const std::function<bool(const VertexSpec&)>& look) const;

  std::map<std::string, Place> places_;
};

/// Returns the vertices in topological order, and otherwise in the order in which they are listed.
std::vector<const VertexSpec*> in_order_of_flow(const PipelineSpec& pipeline);

}  // namespace windrow
