#include "plan/plan.h"

#include <algorithm>

namespace windrow {
namespace {

bool keeps_rows(const PlanNode& node) {
  return node.has_windows() || node.as<OverNode>() || node.as<SortNode>();
}

}  // namespace

std::vector<std::vector<NodeIndex>> Plan::consumers() const {
  std::vector<std::vector<NodeIndex>> found(nodes.size());
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    for (const NodeIndex input : nodes[index].inputs) found[input].push_back(index);
  }
  return found;
}

std::vector<bool> Plan::reached_from(NodeIndex from) const {
  std::vector<bool> is_reached(nodes.size());
  is_reached[from] = true;
  for (NodeIndex index = from + 1; index < nodes.size(); ++index) {
    is_reached[index] =
        std::ranges::any_of(nodes[index].inputs, [&](NodeIndex in) { return is_reached[in]; });
  }
  return is_reached;
}

bool Plan::feeds_windows(const PlanNode& node) const {
  const NodeIndex from = &node - nodes.data();
  const std::vector<bool> is_reached = reached_from(from);
  for (NodeIndex index = from + 1; index < nodes.size(); ++index) {
    const PlanNode& later = nodes[index];
    if (!is_reached[index]) continue;
    const auto* join = later.as<JoinNode>();
    // The left rows of a lookup pass straight through.
    if (keeps_rows(later) ||
        (join != nullptr && (join->has_times() || is_reached[later.inputs[1]])))
      return true;
  }
  return false;
}

const WatermarkNode& Plan::watermark_of(NodeIndex scan) const {
  const std::vector<bool> is_reached = reached_from(scan);
  NodeIndex index = scan;
  while (!nodes.at(index).as<WatermarkNode>() || !is_reached[index]) ++index;
  return *nodes[index].as<WatermarkNode>();
}

std::vector<NodeIndex> Plan::lookups_in(NodeIndex scan) const {
  if (!nodes[scan].as<ScanNode>()->is_read_first) return {};
  std::vector<NodeIndex> joins;
  std::vector<bool> has_its_rows(nodes.size());
  has_its_rows[scan] = true;
  for (NodeIndex index = scan + 1; index < nodes.size(); ++index) {
    const PlanNode& node = nodes[index];
    if (std::ranges::none_of(node.inputs, [&](NodeIndex in) { return has_its_rows[in]; })) continue;
    has_its_rows[index] = node.is_per_row();
    if (has_its_rows[index]) continue;
    const auto* join = node.as<JoinNode>();
    if (join == nullptr || has_its_rows[node.inputs[0]] || join->kind == JoinNode::Kind::kRight ||
        join->kind == JoinNode::Kind::kFull) {
      return {};
    }
    joins.push_back(index);
  }
  return joins;
}

bool Plan::has_pauses() const {
  return std::ranges::any_of(all<WatermarkNode>(), &WatermarkNode::has_pauses);
}

bool Plan::has_watermark() const {
  return std::ranges::any_of(all<WatermarkNode>(), &WatermarkNode::has_watermark);
}

bool Plan::gives_results_early() const {
  const std::vector<const WindowNode*> windows = all<WindowNode>();
  return has_watermark() ||
         (windows.empty() && all<OverNode>().empty() && all<SortNode>().empty()) ||
         std::ranges::any_of(windows, [](const auto* one) { return !!one->windows.trigger; });
}

bool Plan::triggers_use_clock() const {
  return std::ranges::any_of(
      all<WindowNode>(), [](const auto* one) { return one->has_trigger(Trigger::Kind::kAfter); });
}

bool Plan::uses_wall_clock() const {
  return std::ranges::any_of(all<WatermarkNode>(), [&](const auto* source) {
    return !source->clock_field && (source->processing_time || triggers_use_clock());
  });
}

}  // namespace windrow
