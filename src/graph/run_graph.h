#pragma once

#include "graph/edges.h"
#include "graph/source_vertex.h"

namespace windrow {

struct Graph {
  /// Each after all that have an edge to it.
  std::vector<std::unique_ptr<Vertex>> vertices;
  std::vector<SourceVertex*> sources;  ///< Among the vertices.
  std::vector<Edge> edges;
  SourceRules source_rules;

  /// What became of the messages: how many the sources read and the sinks took, and how many any
  /// vertex left out.
  Stats stats() const;
};

/// Runs it on this thread in rounds, each of which takes some rows of one input through all
/// vertices. Otherwise as `run_job`; of `logs`, only those for late and bad rows are used.
Ending run_graph(Graph& graph, const Outputs& logs, const RunOptions& options);

}  // namespace windrow
