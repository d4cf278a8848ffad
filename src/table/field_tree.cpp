#include "table/field_tree.h"

namespace windrow {

FieldTree::FieldTree(const std::vector<FieldPath>& paths) : paths_(paths) {
  nodes_.reserve(paths.size() + 1);
  for (size_t column = 0; column < paths.size(); ++column) {
    node_of(paths[column]).columns.push_back(column);
  }
}

size_t FieldTree::place_of(const FieldPath& path) {
  Node& node = node_of(path);
  if (node.columns.empty()) {
    node.columns.push_back(paths_.size());
    paths_.push_back(path);
  }
  return node.columns.front();
}

size_t FieldTree::count(const FieldPath& path) const {
  size_t node = 0;
  for (const auto& step : path) {
    const std::optional<size_t> child = child_of(node, step);
    if (!child) return 0;
    node = *child;
  }
  return nodes_[node].columns.size();
}

std::optional<size_t> FieldTree::child_of(size_t node, const FieldPath::value_type& step) const {
  const Node& parent = nodes_[node];
  if (const auto* name = std::get_if<std::string>(&step)) {
    const std::optional<size_t> place = parent.names.find_exact(*name);
    return place ? std::optional(parent.members[*place]) : std::nullopt;
  }
  const auto item = parent.items.find(std::get<size_t>(step));
  return item != parent.items.end() ? std::optional(item->second) : std::nullopt;
}

FieldTree::Node& FieldTree::node_of(const FieldPath& path) {
  size_t node = 0;
  for (const auto& step : path) {
    if (const std::optional<size_t> child = child_of(node, step)) {
      node = *child;
      continue;
    }
    if (const auto* name = std::get_if<std::string>(&step)) {
      nodes_[node].names.add(*name);
      nodes_[node].members.push_back(nodes_.size());
    } else {
      nodes_[node].items.emplace(std::get<size_t>(step), nodes_.size());
    }
    node = nodes_.size();
    nodes_.emplace_back();
  }
  return nodes_[node];
}

}  // namespace windrow
