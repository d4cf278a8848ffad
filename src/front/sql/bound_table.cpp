#include "front/sql/bound_table.h"

#include <algorithm>

#include "base/text.h"
#include "front/sql/expressions.h"

namespace windrow::sql {
namespace {

/// One way to read a path of names: with its first step as a table's name, or without.
struct Reference {
  std::optional<std::string> table;
  std::string column;
  FieldPath rest;

  bool may_mean(const BoundColumn& one) const {
    return table ? same_name(*table, one.table) : !find_name(one.hidden, column);
  }
};

std::vector<Reference> references_in(const Expr& field) {
  FieldPath path = field.field;
  for (auto& step : path) {
    auto* position = std::get_if<size_t>(&step);
    if (position != nullptr && (*position)-- == 0)
      field.place.refuse("in SQL the first item of a list is at [1]");
  }
  const auto& first = std::get<std::string>(path[0]);
  if (path.size() == 1) return {{std::nullopt, first}};
  std::vector<Reference> all;
  if (const auto* second = std::get_if<std::string>(&path[1]))
    all.push_back({first, *second, {path.begin() + 2, path.end()}});
  all.push_back({std::nullopt, first, {path.begin() + 1, path.end()}});
  // The header of a CSV file may have a name with dots.
  all.push_back({std::nullopt, to_string(field.field)});
  return all;
}

Expr field_in(const BoundColumn& column, const std::string& name, const Reference& reference,
              const Place& place) {
  FieldPath path = column.path;
  if (column.source != nullptr) path.emplace_back(name);
  path.insert(path.end(), reference.rest.begin(), reference.rest.end());
  return field_at(place, std::move(path));
}

[[noreturn]] void refuse_as_ambiguous(const Expr& field, const std::string& name,
                                      const BoundColumn& one, const BoundColumn& other) {
  const bool are_named = !one.table.empty() && !other.table.empty() && one.table != other.table;
  field.place.refuse(fmt::format(
      "{} may be a column of two tables; {}", quote(name),
      are_named ? fmt::format("write {0}.{2} or {1}.{2}", one.table, other.table, name)
                : "give each table a name of its own with AS, and put that before the column"));
}

}  // namespace

bool PendingWindow::is_bound(const Expr& expr) const {
  const std::string name = to_string(expr.field);
  return is_field(expr) && (name == start || name == end || name == max_time);
}

bool PendingWindow::is_used_by(const Expr& expr) const {
  return find_part(expr, [&](const Expr& part) { return is_bound(part); }) != nullptr;
}

std::optional<Expr> BoundTable::find(const Expr& field) const {
  for (const Reference& reference : references_in(field)) {
    const BoundColumn* found = nullptr;
    const std::string* found_name = nullptr;
    // Within one table, the very spelling goes first, and then a column that the query made.
    const auto rank = [&](const BoundColumn& one, const std::string& name) {
      return std::pair(name == reference.column, one.source == nullptr);
    };
    for (const BoundColumn& one : columns) {
      const std::string* name = &one.name;
      if (one.source != nullptr) {
        const std::optional<size_t> index = one.source->columns.find(reference.column);
        if (!index) continue;
        name = &one.source->columns.names()[*index];
      }
      if (!same_name(*name, reference.column) || !reference.may_mean(one)) continue;
      if (found != nullptr && found->origin != one.origin)
        refuse_as_ambiguous(field, reference.column, *found, one);
      if (found == nullptr || rank(one, *name) > rank(*found, *found_name))
        std::tie(found, found_name) = std::pair(&one, name);
    }
    if (found != nullptr) return field_in(*found, *found_name, reference, field.place);
  }
  return std::nullopt;
}

Expr BoundTable::resolve(const Expr& field, std::span<const std::string> other_names) const {
  if (std::optional<Expr> found = find(field)) return *found;
  for (const BoundColumn& one : columns) {
    if (one.source != nullptr) one.source->learn_all_columns();
  }
  if (std::optional<Expr> found = find(field)) return *found;

  std::vector<Reference> references = references_in(field);
  const auto is_of_table = [&](const BoundColumn& one) { return references[0].may_mean(one); };
  const bool names_table = references[0].table && std::ranges::any_of(columns, is_of_table);
  const Reference& reference = references[references[0].table && !names_table ? 1 : 0];
  const BoundColumn* open = nullptr;
  std::vector<std::string> known(other_names.begin(), other_names.end());
  for (const BoundColumn& one : columns) {
    if (!reference.may_mean(one)) continue;
    if (one.source == nullptr) {
      known.push_back(one.name);
    } else if (!one.source->is_open()) {
      std::ranges::copy(one.source->columns.names(), std::back_inserter(known));
    } else if (const BoundColumn* other = std::exchange(open, &one)) {
      refuse_as_ambiguous(field, reference.column, *other, one);
    }
  }
  if (open != nullptr) return field_in(*open, reference.column, reference, field.place);
  const bool may_be_table = !names_table && references[0].table;
  for (const BoundColumn& one : columns) {
    if (may_be_table && !one.table.empty() && !find_name(known, one.table))
      known.push_back(one.table);
  }
  field.place.refuse(
      fmt::format("there is no {} {}{}; {}", may_be_table ? "table or column" : "column",
                  quote(reference.column), names_table ? " in " + quote(*reference.table) : "",
                  suggest(reference.column, known, may_be_table ? "names" : "columns")));
}

std::vector<BoundColumn> BoundTable::star(const std::optional<std::string>& table,
                                          const Place& place) const {
  std::vector<BoundColumn> chosen;
  std::vector<std::string> tables;
  for (const BoundColumn& one : columns) {
    if (tables.empty() || tables.back() != one.table) tables.push_back(one.table);
    if (table ? !same_name(*table, one.table) : one.source == nullptr && !one.hidden.empty())
      continue;
    chosen.push_back(one);
    if (table) chosen.back().hidden.clear();
  }
  if (table && chosen.empty()) {
    std::erase(tables, "");
    place.refuse(
        fmt::format("there is no table {}; {}", quote(*table), suggest(*table, tables, "tables")));
  }
  return chosen;
}

void BoundTable::hide(const std::string& name) {
  for (BoundColumn& one : columns) {
    if (one.source != nullptr || same_name(one.name, name)) one.hidden.push_back(name);
  }
}

std::vector<BoundColumn> listed(std::span<const BoundColumn> columns, const Place& place) {
  std::vector<BoundColumn> all;
  for (const BoundColumn& one : columns) {
    if (one.source == nullptr) {
      all.push_back(one);
      continue;
    }
    one.source->learn_all_columns();
    if (!one.source->facts.columns || one.source->facts.has_open_fields) {
      place.refuse(fmt::format(
          "the columns of {} are not known before it is read, so * cannot stand for them here; "
          "name them, or declare them with CREATE TABLE",
          quote(one.source->name)));
    }
    for (const std::string& name : one.source->columns.names()) {
      if (find_name(one.hidden, name)) continue;
      all.push_back({name, one.path, nullptr, one.table, one.origin});
      all.back().path.emplace_back(name);
    }
  }
  return all;
}

}  // namespace windrow::sql
