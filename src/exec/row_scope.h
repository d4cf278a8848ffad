#pragma once

#include <map>

#include "exec/relation.h"
#include "plan/nodes.h"
#include "table/name_index.h"

namespace windrow {

/// Resolves names along a chain of Project nodes. Definitions are kept in order, and a point in the
/// chain is the number of definitions that are visible there.
class RowScope {
 public:
  struct Definition {
    FieldPath name;
    Expr expr;
    size_t point = 0;  ///< The names in `expr` are looked up here.
    Zone zone;
    /// How the column is read when it is only passed through. Unset if this is not a column of the
    /// row.
    std::optional<RequiredType> passed_as;
    bool has_untyped_text = false;
    bool is_event_time = false;  ///< An event time has no `expr`.
    bool is_hidden = false;      ///< It is among the `fields`, but not among the `columns`.
  };

  explicit RowScope(Relation& input) : input_(input) {}

  Relation& input() const { return input_; }
  size_t end() const { return definitions_.size(); }
  const Definition& operator[](size_t index) const { return definitions_[index]; }

  void project(const ProjectNode& node, const Zone& zone);
  /// Returns the index of the new definition.
  size_t define_event_time();

  /// The definition that the path names, if any.
  std::optional<size_t> find(const FieldPath& path, size_t point) const;
  /// For a path with no definition: true if it can only be a field of the input.
  bool is_input_field(const FieldPath& path, size_t point) const;
  /// An expression that is spelled as the name of a column, such as `user-agent`, is that column.
  Expr as_column(const Expr& expr, size_t point) const;

  // See Relation for these methods.
  std::vector<FieldPath> fields(size_t point) const;
  std::vector<FieldRequest> columns(size_t point) const;
  /// The expression may refer to `kInputObject`.
  Expr object(size_t point) const;
  bool is_closed() const { return !selects_.empty() || input_.is_closed(); }
  bool has_later_fields() const { return selects_.empty() && input_.has_later_fields(); }

  /// The metadata that holds the input's `object`.
  static constexpr std::string_view kInputObject = "input_object";

  /// Called once binding looks up no more names. With thousands of columns, the index is large.
  void free_name_index() { input_names_.reset(); }

 private:
  void define(Definition definition);
  /// Where the latest `select` before the point begins.
  std::optional<size_t> last_select(size_t point) const;
  /// `first`, and then the columns that are defined since the latest `select`.
  std::vector<FieldRequest> with_own_columns(std::vector<FieldRequest> first, size_t point) const;
  bool input_has(const FieldPath& path) const;

  Relation& input_;
  std::vector<Definition> definitions_;
  std::map<std::string, std::vector<size_t>> by_name_;
  std::vector<size_t> selects_;
  mutable std::optional<NameIndex> input_names_;
};

}  // namespace windrow
