#include "exec/format1/import.h"

#include "plan/job.h"

namespace windrow::format1 {
namespace {

struct Vertex {
  std::string name;
  Stats stats;
  uint64_t dropped = 0;  ///< The number of its messages that took no edge.
  std::vector<std::pair<std::string, Instant>> edge_watermarks;
  std::string state;

  static void fields(auto& self, auto& archive) {
    archive(self.name, self.stats, self.dropped, self.edge_watermarks, self.state);
  }
};

std::vector<std::string> unless_empty(std::string part) {
  return part.empty() ? std::vector<std::string>() : std::vector{std::move(part)};
}

/// Splits a vertex among the nodes that have its name.
void import_vertex(const Vertex& vertex, const Plan& plan, std::vector<SavedOperator>& operators) {
  if (plan.nodes.empty()) return operators.push_back({vertex.name, vertex.stats, {vertex.state}});
  std::vector<const PlanNode*> nodes;
  for (const PlanNode& node : plan.nodes) {
    if (node.name == vertex.name) nodes.push_back(&node);
  }
  const auto has = [&]<class Kind>(const Kind&) {
    return std::ranges::any_of(nodes, [](const PlanNode* node) { return node->as<Kind>(); });
  };
  const std::string decoder = vertex.name + "/decode";
  const bool is_source = has(ScanNode{});
  const bool decodes = std::ranges::count(nodes, decoder, &PlanNode::id) > 0;

  Loader loader({vertex.state, 1});
  std::string source_layout;
  std::string decoder_layout;
  std::vector<std::string> own;
  if (is_source) {
    loader(source_layout, decoder_layout);
    const auto watermark = loader.next<Instant>();
    own = {saved(watermark, loader.next<Instant>())};
  } else if (has(WindowNode{})) {
    Instant watermark = 0;
    Instant unused = 0;
    loader(watermark, unused, unused);
    if (loader.is_at_end()) {
      // No message had come, so the gate holds nothing but the watermark.
      own = {
          saved(watermark, kBeforeTime, 0U, kAfterTime, kBeforeTime, kBeforeTime, false, 0U, 0U)};
    } else {
      loader(decoder_layout);
      std::string partition;
      own.resize(2);
      Loader{loader.next<SavedBytes>()}(own[0], partition, own[1]);
    }
  } else if (decodes) {
    decoder_layout = vertex.state;
  } else {
    own = unless_empty(vertex.state);
  }

  Stats stats = vertex.stats;
  const uint64_t dropped = std::min(vertex.dropped, stats.used);
  stats.used -= dropped;
  stats.filtered += dropped;
  bool is_after_main = false;
  for (const PlanNode* node : nodes) {
    // The other nodes need only the counts from which they number their rows.
    const Stats numbered{.used = is_after_main ? stats.results : stats.read()};
    if (node->as<ScanNode>()) {
      operators.push_back({node->id, {.results = stats.read()}, unless_empty(source_layout)});
    } else if (is_source ? node->as<WatermarkNode>() != nullptr : node->id == vertex.name) {
      operators.push_back({node->id, stats, own});
      is_after_main = true;
    } else {
      operators.push_back(
          {node->id, numbered, unless_empty(node->id == decoder ? decoder_layout : "")});
    }
  }
}

}  // namespace

SavedRun import_run(SavedBytes state, const Plan& plan) {
  SavedRun run;
  std::string layout;
  Stats stats;
  std::string sequencer;
  std::vector<std::string> shards_or_vertices;
  Loader{state}(run.partitions, run.idleness, layout, stats, sequencer, shards_or_vertices);
  if (sequencer.empty()) {
    for (const std::string& bytes : shards_or_vertices)
      import_vertex(Loader({bytes, 1}).next<Vertex>(), plan, run.operators);
    return run;
  }
  const auto watermark = Loader({sequencer, 1}).next<Instant>();
  shards_or_vertices.insert(shards_or_vertices.begin(), std::move(sequencer));
  run.operators = {{Job::kSource, {.results = stats.read() + stats.markers}, {std::move(layout)}},
                   {Job::kWindows, stats, std::move(shards_or_vertices), watermark},
                   {Job::kSink, {.used = stats.results, .results = stats.results}}};
  return run;
}

}  // namespace windrow::format1
