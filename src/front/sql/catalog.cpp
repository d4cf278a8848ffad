#include "front/sql/catalog.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "exec/column_names.h"
#include "front/options/job_options.h"
#include "front/sql/expressions.h"
#include "front/sql/tables.h"

namespace windrow::sql {

Source Catalog::source_at(const std::string& name, TableAddress address, const Place& place) const {
  const Arguments options = arguments_of_table(script_.options, address);
  Source source{name, std::move(address)};
  try {
    source.facts = script_.facts_of(name, source.address);
  } catch (const UsageError& error) {
    place.refuse(error.message());
  }
  if (source.facts.columns) source.columns = NameIndex(*source.facts.columns);
  source.watermark = watermark_from(options);
  if (source.watermark.processing_time) source.time = call_at(place, "proctime", {});
  if (const std::optional<std::string> time = options.text(opt::kTime)) {
    source.declared_time = parse_column(*time, opt::kTime, source.columns.names(),
                                        builder_.plan().rules.limits.expression_depth);
  }
  return source;
}

BoundTable Catalog::undeclared(const std::string& name, const TableAddress& address,
                               const Place& place) {
  const std::pair key(name, address.paths.empty());
  if (const auto known = undeclared_.find(key); known != undeclared_.end()) return known->second;
  Source& source = builder_.add_source(source_at(name, address, place), {}, place);
  return undeclared_[key] = {source.rows, {{.source = &source}}};
}

BoundTable Catalog::input(const std::string& address, const Place& place) {
  return undeclared(address, {{address}}, place);
}

BoundTable Catalog::own_table(const std::string& name, const Place& place) {
  return undeclared(name, {}, place);
}

BoundTable Catalog::declared(const TableDefinition& table) {
  Source source = source_at(table.name, source_address(table), table.place);
  BoundTable stored;
  if (!table.columns.empty()) source.columns = {};
  for (const TableDefinition::Column& column : table.columns) {
    if (column.computed) continue;
    stored.columns.push_back({column.name, {column.name}});
    source.columns.add(column.name);
    if (column.type->is_temporal()) source.facts.time_fields.push_back({column.name});
  }

  BoundTable bound;
  std::vector<NamedExpr> lets;
  for (const TableDefinition::Column& column : table.columns) {
    bound.columns.push_back({column.name, {column.name}});
    if (!column.computed) continue;
    Expr value = rewritten(*column.computed, [&](const Expr& part) -> std::optional<Expr> {
      if (!is_field(part)) return std::nullopt;
      // A connector's metadata, such as `_offset`, is a field that no column declares.
      const bool is_metadata = to_string(part.field).starts_with('_');
      return is_metadata ? stored.find(part).value_or(part) : stored.resolve(part);
    });
    lets.push_back({builder_.new_name(column.name), std::move(value)});
    bound.columns.back().path = {lets.back().name};
  }
  if (const std::optional<TableDefinition::Watermark>& watermark = table.watermark) {
    source.declared_time = bound.resolve(field_at(watermark->place, {watermark->column}));
    source.watermark.delay = watermark->delay;
    source.watermark.watermark_field.reset();
    if (is_batch_ && source.facts.ends) source.watermark = {};
  }
  Source& added = builder_.add_source(std::move(source), std::move(lets), table.place);
  bound.rows = added.rows;
  if (table.columns.empty()) bound.columns = {{.source = &added}};
  return bound;
}

}  // namespace windrow::sql
