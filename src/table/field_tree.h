#pragma once

#include <map>
#include <vector>

#include "table/field.h"
#include "table/name_index.h"

namespace windrow {

/// A list of paths that is also a tree of their steps, so that one walk through a row finds them
/// all, and a path is looked up in constant time.
class FieldTree {
 public:
  /// The place that some steps lead to.
  struct Node {
    std::vector<size_t> columns;     ///< The places in the list of the paths that end here.
    NameIndex names;                 ///< The members that paths go on to.
    std::vector<size_t> members;     ///< The node of each of `names`.
    std::map<size_t, size_t> items;  ///< The node of each array position that paths go on to.
  };

  FieldTree() = default;
  FieldTree(const std::vector<FieldPath>& paths);  // NOLINT(*-explicit-*): it is still that list

  /// The first place of `path` in the list, to which it is added if need be.
  size_t place_of(const FieldPath& path);
  /// How many paths equal this one.
  size_t count(const FieldPath& path) const;

  const std::vector<FieldPath>& paths() const { return paths_; }
  size_t size() const { return paths_.size(); }
  const FieldPath& operator[](size_t column) const { return paths_[column]; }
  auto begin() const { return paths_.begin(); }
  auto end() const { return paths_.end(); }

  /// The first node is the row itself.
  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  std::optional<size_t> child_of(size_t node, const FieldPath::value_type& step) const;
  /// Adds the nodes that are missing on the way.
  Node& node_of(const FieldPath& path);

  std::vector<FieldPath> paths_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
};

}  // namespace windrow
