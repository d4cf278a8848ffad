#include "exec/bound_plan.h"

#include "base/text.h"
#include "exec/dataflow.h"
#include "table/discarding_sink.h"

namespace windrow {
namespace {

/// The nodes whose columns follow from `sources`. A sink stands where rows become messages.
Plan part_known_from(const Plan& plan, const std::map<std::string, TableSource*>& sources) {
  Plan part{.rules = plan.rules};
  std::map<NodeIndex, NodeIndex> giving_columns;
  for (NodeIndex index = 0; index < plan.nodes.size(); ++index) {
    PlanNode node = plan.nodes[index];
    const auto is_known = [&](NodeIndex input) { return giving_columns.contains(input); };
    if (node.as<ScanNode>() ? !sources.contains(node.id)
                            : !std::ranges::all_of(node.inputs, is_known)) {
      continue;
    }
    for (NodeIndex& input : node.inputs) input = giving_columns.at(input);
    if (node.as<ExternalNode>()) node.what = SinkNode{};
    if (!node.as<SinkNode>()) giving_columns[index] = part.nodes.size();
    part.add(std::move(node));
  }
  return part;
}

/// The fields of the input that a chain right after a scan uses.
Schema fields_read_by(const RowChain& chain, Inputs& inputs) {
  const std::vector<std::string> names = to_strings(inputs.fields());
  const NameIndex known(names);
  Schema used;
  std::set<size_t> listed;
  for (const auto& [request, column] : chain.columns().fields()) {
    const std::optional<size_t> field = known.find(to_string(request.path));
    if (field && listed.insert(*field).second) used.add(names[*field], chain.types()[column].type);
  }
  return used;
}

}  // namespace

std::vector<BoundOperator> bind_plan(const Plan& plan,
                                     const std::map<std::string, TableSource*>& sources) {
  const Plan part = part_known_from(plan, sources);
  DiscardingSink sink;
  Connectors connectors;
  for (const auto& [id, source] : sources) connectors.scans[id].source = source;
  for (const PlanNode& node : part.nodes) {
    if (node.as<SinkNode>()) connectors.sinks[node.id] = &sink;
  }
  const RunOptions options;
  Dataflow dataflow(part, connectors, options, false);
  dataflow.bind({});

  std::vector<BoundOperator> bound;
  std::map<const Operator*, size_t> positions;
  for (const auto& one : dataflow.operators()) {
    const auto original = std::ranges::find(plan.nodes, one->node().id, &PlanNode::id);
    const bool gives_messages = original->as<ExternalNode>() != nullptr;
    BoundOperator own{one->node().id,
                      std::string(gives_messages ? "messages" : one->kind()),
                      one->step_names(),
                      {},
                      one->schema()};
    for (const Operator::Input& input : one->inputs()) {
      const size_t producer = own.inputs.emplace_back(positions.at(input.producer));
      if (Inputs* inputs = input.producer->relation()->inputs())
        bound[producer].columns = fields_read_by(*input.chain, *inputs);
    }
    positions[one.get()] = bound.size();
    bound.push_back(std::move(own));
  }
  return bound;
}

}  // namespace windrow
