#include "exec/row_scope.h"

#include <algorithm>

#include "exec/column_names.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

bool is_metadata(const FieldPath& path) { return !metadata::name_in(path).empty(); }

}  // namespace

void RowScope::define(Definition definition) {
  by_name_[to_string(definition.name)].push_back(end());
  definitions_.push_back(std::move(definition));
}

void RowScope::project(const ProjectNode& node, const Zone& zone) {
  for (const auto& [name, expr] : node.aliases) {
    const std::optional<size_t> known = find({name}, end());
    if (known ? definitions_[*known].passed_as.has_value()
              : !last_select(end()) && input_has({name}))
      continue;
    define({{name}, expr, end(), zone});
  }
  for (const auto& [name, expr] : node.lets) {
    define({{name}, expr, end(), zone, RequiredType::kAny, node.has_untyped_text});
    definitions_.back().is_hidden = node.hides_lets;
  }

  const size_t point = end();
  if (node.select) {
    // This placeholder only makes `point` lie before the select.
    define({.name = metadata::path("select")});
    selects_.push_back(point);
    const NameIndex known(to_strings(fields(point)));
    for (const auto& [name, written] : *node.select) {
      const std::string text(written.place.text());
      const bool is_column = !written.place.is_in_script && known.find(text);
      const Expr expr = is_column ? field_expr({text}, written.place.option) : written;
      const bool is_field = expr.form == Expr::Form::kField;
      define({{!name.empty() ? name : default_name(expr)},
              expr,
              point,
              zone,
              is_field ? RequiredType::kVerbatim : RequiredType::kAny,
              node.has_untyped_text});
    }
  }
  for (const auto& [name, expr] : node.metadata) define({metadata::path(name), expr, point, zone});
}

size_t RowScope::define_event_time() {
  define({.name = metadata::path(metadata::kTime), .is_event_time = true});
  return end() - 1;
}

std::optional<size_t> RowScope::last_select(size_t point) const {
  const auto after = std::ranges::lower_bound(selects_, point);
  return after == selects_.begin() ? std::nullopt : std::optional(after[-1]);
}

std::optional<size_t> RowScope::find(const FieldPath& path, size_t point) const {
  const std::string name = to_string(path);
  const std::optional<size_t> select = is_metadata(path) ? std::nullopt : last_select(point);
  if (const auto named = by_name_.find(name); named != by_name_.end()) {
    const auto after = std::ranges::lower_bound(named->second, point);
    if (after != named->second.begin() && after[-1] >= select.value_or(0) &&
        is_metadata(definitions_[after[-1]].name) == is_metadata(path)) {
      return after[-1];
    }
  }
  for (size_t index = select.value_or(point); index < point; ++index) {
    if (same_name(to_string(definitions_[index].name), name)) return index;
  }
  return std::nullopt;
}

bool RowScope::input_has(const FieldPath& path) const {
  if (!input_names_) input_names_.emplace(to_strings(input_.fields()));
  return input_names_->find(to_string(path)).has_value();
}

bool RowScope::is_input_field(const FieldPath& path, size_t point) const {
  if (is_metadata(path)) return true;
  if (last_select(point)) return false;
  if (path.size() > 1 && input_.computes({path[0]})) return false;
  if (input_has(path)) return true;
  return !input_.is_closed() && (path.size() == 1 || !find({path[0]}, point));
}

Expr RowScope::as_column(const Expr& expr, size_t point) const {
  const std::string text(expr.place.text());
  return find_name(to_strings(fields(point)), text) ? field_expr({text}, expr.place.option) : expr;
}

std::vector<FieldRequest> RowScope::with_own_columns(std::vector<FieldRequest> first,
                                                     size_t point) const {
  NameIndex names;
  for (const FieldRequest& column : first) names.add(to_string(column.path));
  for (size_t index = last_select(point).value_or(0); index < point; ++index) {
    const Definition& one = definitions_[index];
    if (!one.passed_as || one.is_hidden || names.find_exact(to_string(one.name))) continue;
    names.add(to_string(one.name));
    first.push_back({one.name, *one.passed_as});
  }
  return first;
}

std::vector<FieldPath> RowScope::fields(size_t point) const {
  std::vector<FieldPath> paths = last_select(point) ? std::vector<FieldPath>() : input_.fields();
  for (FieldRequest& own : with_own_columns({}, point)) paths.push_back(std::move(own.path));
  for (size_t index = last_select(point).value_or(0); index < point; ++index) {
    if (definitions_[index].is_hidden) paths.push_back(definitions_[index].name);
  }
  return paths;
}

std::vector<FieldRequest> RowScope::columns(size_t point) const {
  return with_own_columns(last_select(point) ? std::vector<FieldRequest>() : input_.columns(),
                          point);
}

Expr RowScope::object(size_t point) const {
  const std::vector<FieldRequest> own = with_own_columns({}, point);
  if (last_select(point)) return object_of(own);
  Expr input = metadata::field(kInputObject);
  return own.empty() ? input : call_expr("$merge", {input, object_of(own), literal_expr(true)});
}

}  // namespace windrow
