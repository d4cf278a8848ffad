#pragma once

#include <variant>

#include "plan/nodes.h"

namespace windrow {

/// Settings that apply to all nodes of a plan.
struct JobRules {
  /// Limits that stop a mistaken job from running for ever.
  struct Limits {
    uint64_t results_per_row = 1'000'000;
    size_t expression_depth = kDefaultMaxExpressionDepth;
  };

  bool skips_bad_rows = false;
  bool fails_on_late_rows = false;
  Limits limits;
  /// If it has ids of Scan nodes, `skips_bad_rows` holds only for the rows of those.
  std::vector<std::string> skips_only_in;
};

/// A node's index in its plan.
using NodeIndex = size_t;

struct PlanNode {
  std::variant<ScanNode, EventTimeNode, WatermarkNode, ProjectNode, FilterNode, UnnestNode,
               RowNumberNode, UnionNode, WindowNode, JoinNode, OverNode, SortNode, LimitNode,
               ExternalNode, SinkNode>
      what;
  std::vector<NodeIndex> inputs;
  /// Identifies the node to connectors and checkpoints, so it must be the same in every run.
  std::string id;
  /// The node's name in statistics. Nodes that implement one step of a user's job share a name.
  std::string name;
  std::string place;  ///< If this is set, errors at the node begin with it.
  Zone zone;          ///< The node's time functions work in this zone.

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&what);
  }
  /// True if it looks at one row at a time, and keeps none.
  bool is_per_row() const {
    return as<EventTimeNode>() || as<WatermarkNode>() || as<ProjectNode>() || as<FilterNode>();
  }
  bool has_windows() const {
    return as<WindowNode>() || (as<ExternalNode>() && as<ExternalNode>()->has_windows);
  }
};

/// What a job computes, as a graph of plain values. Every front end builds one, and nothing else.
struct Plan {
  NodeIndex add(PlanNode node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }

  /// All nodes of one kind, in order.
  template <class Kind>
  std::vector<const Kind*> all() const {
    std::vector<const Kind*> found;
    for (const PlanNode& node : nodes) {
      if (const Kind* one = node.as<Kind>()) found.push_back(one);
    }
    return found;
  }

  /// For each node, the nodes that take its rows.
  std::vector<std::vector<NodeIndex>> consumers() const;

  /// For each node, whether it is `from` or gets rows from it.
  std::vector<bool> reached_from(NodeIndex from) const;

  /// True if the node's rows can reach a node that keeps rows or windows until the watermark moves.
  bool feeds_windows(const PlanNode& node) const;

  /// The Watermark node of a Scan.
  const WatermarkNode& watermark_of(NodeIndex scan) const;
  /// The joins that look rows up in a Scan, if that is all it is for, so that it may be read again.
  std::vector<NodeIndex> lookups_in(NodeIndex scan) const;

  /// True if windows fire by the wall clock while all inputs are idle.
  bool has_pauses() const;
  /// True if the watermark advances before the input ends.
  bool has_watermark() const;
  /// True if results can come before the input ends.
  bool gives_results_early() const;
  /// True if a trigger waits for processing time.
  bool triggers_use_clock() const;
  /// True if time advances by the wall clock, even when no rows arrive.
  bool uses_wall_clock() const;

  std::vector<PlanNode> nodes;  ///< Each comes after its inputs.
  JobRules rules;
};

}  // namespace windrow
