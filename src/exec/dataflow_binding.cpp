// How a plan's nodes become operators, and how those are bound.

#include <ranges>

#include "base/invariant.h"
#include "base/text.h"
#include "exec/dataflow.h"
#include "exec/forwarding_operator.h"
#include "exec/join/operator.h"
#include "exec/over/over_operator.h"
#include "exec/sharded_window_operator.h"
#include "exec/sink_operator.h"
#include "plan/rules.h"

namespace windrow {
namespace {

/// Binding follows every path from a node back to the inputs, and each step that forks and meets
/// again doubles them.
void check_paths(const Plan& plan) {
  constexpr size_t kMostPaths = 10'000;
  std::vector<size_t> paths;
  for (const PlanNode& node : plan.nodes) {
    size_t count = node.inputs.empty() ? 1 : 0;
    for (const NodeIndex input : node.inputs) count += paths[input];
    if (count > kMostPaths) {
      throw UsageError(
          "rows would reach one step by more than {} paths, since steps that use an earlier one "
          "twice are stacked; write an intermediate result to a file",
          with_commas(kMostPaths));
    }
    paths.push_back(count);
  }
}

}  // namespace

Dataflow::Dataflow(const Plan& plan, const Connectors& connectors, const RunOptions& options,
                   bool is_live)
    : plan_(plan),
      options_(options),
      is_live_(is_live),
      log_(plan.rules, connectors.logs, options.notify, is_live) {
  check_paths(plan);
  const std::vector<std::vector<NodeIndex>> consumers = plan.consumers();
  std::vector<Tail> tails;
  for (NodeIndex index = 0; index < plan.nodes.size(); ++index) {
    const PlanNode& node = plan.nodes[index];
    std::vector<Tail> inputs;
    for (const NodeIndex input : node.inputs) inputs.push_back(tails[input]);
    Tail tail =
        at_place(node.place, [&] { return add_node(index, std::move(inputs), connectors); });
    if (consumers[index].empty()) sinks_.push_back(tail.producer);
    if (std::ranges::count(connectors.sinks_of_one_stream, node.id) > 0)
      taking_turns_.push_back(tail.producer);
    // A chain has one consumer, so a chain whose rows fork must end in an operator.
    if (consumers[index].size() > 1 && !tail.nodes.empty()) {
      tail = watermark_in(tail) != nullptr
                 ? ended(tail)
                 : Tail{add(make_union_operator(context_for(node)), {tail})};
    }
    tails.push_back(std::move(tail));
  }
}

Dataflow::Tail Dataflow::add_node(NodeIndex index, std::vector<Tail> inputs,
                                  const Connectors& connectors) {
  const PlanNode& node = plan_.nodes[index];
  if (const auto* source = node.as<WatermarkNode>())
    check_watermark(*source, plan_.triggers_use_clock());
  if (node.is_per_row()) {
    // A source's watermark follows the source's own times, so a later time needs a new chain.
    const PlanNode* source = watermark_in(inputs[0]);
    if (node.as<EventTimeNode>() && source != nullptr &&
        source->as<WatermarkNode>()->has_watermark())
      inputs[0] = ended(std::move(inputs[0]));
    inputs[0].nodes.push_back(index);
    return inputs[0];
  }
  if (node.as<ScanNode>()) {
    auto scan =
        std::make_unique<ScanOperator>(context_for(node), *connectors.scans.at(node.id).source);
    scans_.push_back(scan.get());
    return {add(std::move(scan), {})};
  }
  if (const auto* window = node.as<WindowNode>()) {
    const PlanNode* source = watermark_in(inputs[0]);
    if (source != nullptr && inputs[0].producer->node().as<ScanNode>() &&
        window->postponement == 0) {
      auto chained =
          std::make_unique<ShardedWindowOperator>(context_for(node), source->as<WatermarkNode>());
      return {sequencers_.emplace_back(add(std::move(chained), std::move(inputs)))};
    }
  }
  for (Tail& input : inputs) input = ended(std::move(input));
  const OperatorContext context = context_for(node);
  std::unique_ptr<Operator> made;
  if (node.as<WindowNode>()) made = std::make_unique<ShardedWindowOperator>(context, nullptr);
  if (node.as<UnionNode>()) made = make_union_operator(context);
  if (node.as<JoinNode>()) made = make_join_operator(context);
  if (node.as<UnnestNode>()) made = make_unnest_operator(context);
  if (node.as<OverNode>() || node.as<SortNode>()) made = make_over_operator(context);
  if (node.as<LimitNode>()) made = make_limit_operator(context);
  if (node.as<RowNumberNode>()) made = make_row_number_operator(context);
  if (node.as<ExternalNode>()) made = connectors.externals.at(node.id)(context);
  if (node.as<SinkNode>())
    made = std::make_unique<SinkOperator>(context, *connectors.sinks.at(node.id));
  return {add(std::move(made), std::move(inputs))};
}

const PlanNode* Dataflow::watermark_in(const Tail& tail) const {
  for (const NodeIndex index : tail.nodes) {
    if (plan_.nodes[index].as<WatermarkNode>()) return &plan_.nodes[index];
  }
  return nullptr;
}

/// Ends the tail with a watermark operator if it has a Watermark node, or else returns it as it is.
Dataflow::Tail Dataflow::ended(Tail tail) {
  const PlanNode* source = watermark_in(tail);
  if (source == nullptr) return tail;
  return {sequencers_.emplace_back(add(make_watermark_operator(context_for(*source)), {tail}))};
}

OperatorContext Dataflow::context_for(const PlanNode& node) {
  const size_t index = operators_.size();
  return {plan_, node,  options_, lock_,
          log_,  index, is_live_, [this, index] { bind_after(operators_[index].get()); }};
}

Operator* Dataflow::add(std::unique_ptr<Operator> made, std::vector<Tail> inputs) {
  Operator* added = operators_.emplace_back(std::move(made)).get();
  for (Tail& input : inputs) {
    input.producer->output().connect({added, added->inputs().size()});
    Operator::Input& own = added->inputs().emplace_back();
    own.producer = input.producer;
    own.nodes = std::move(input.nodes);
    if (own.producer->node().has_windows() || after_windows_.contains(own.producer))
      after_windows_.insert(added);
  }
  switch (added->binding()) {
    case Operator::Binding::kAtStart: bound_after_[added] = nullptr; break;
    case Operator::Binding::kAtFirstRow: bound_after_[added] = added; break;
    case Operator::Binding::kWithInput:
      bound_after_[added] = bound_after_.at(inputs[0].producer);
      for (const Tail& input : inputs) {
        WINDROW_ASSERT(bound_after_.at(input.producer) == bound_after_.at(added),
                       "the inputs of an operator are bound together");
      }
  }
  return added;
}

void Dataflow::bind(const SavedRun& run) {
  for (ScanOperator* scan : scans_) {
    const std::vector<SavedBytes> saved = run.parts_of(scan->node().id);
    if (!saved.empty()) scan->source().input_set().load_layout(saved[0]);
  }
  bind_after(nullptr);
}

void Dataflow::bind_after(const Operator* root) {
  // An operator's inputs are bound with its producers, but its output may be bound at another time.
  const auto step = [&](Operator& one, const auto& with_inputs, const auto& with_output) {
    const bool has_inputs =
        !one.inputs().empty() && bound_after_.at(one.inputs()[0].producer) == root;
    at_place(one.node().place, [&] {
      if (has_inputs) with_inputs();
      if (bound_after_.at(&one) == root) with_output();
    });
  };
  for (const auto& one : operators_) {
    const auto make_chains = [&] {
      for (Operator::Input& input : one->inputs())
        input.chain.emplace(*input.producer->relation(), plan_, input.nodes, one->chain_end());
      one->bind_inputs();
    };
    step(*one, make_chains, [] {});
  }
  for (const auto& one : std::views::reverse(operators_)) {
    step(
        *one, [] {},
        [&] {
          if (one->relation() != nullptr) one->relation()->pass_on_requests();
        });
    step(
        *one,
        [&] {
          for (Operator::Input& input : one->inputs()) input.chain->request();
        },
        [] {});
  }
  std::map<const Operator*, std::vector<FieldType>> types;
  for (const auto& one : operators_) {
    const auto type_chains = [&] {
      for (Operator::Input& input : one->inputs()) input.chain->set_types(types.at(input.producer));
    };
    step(*one, type_chains, [&] {
      if (one->relation() != nullptr) types[one.get()] = one->relation()->types();
      one->bind_output();
    });
  }
}

}  // namespace windrow
