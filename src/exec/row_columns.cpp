#include "exec/row_columns.h"

#include <algorithm>
#include <utility>

#include "base/option_ids.h"
#include "base/text.h"
#include "compute/aggregate/call.h"
#include "compute/expr/inference.h"
#include "plan/metadata.h"

namespace windrow {
namespace {

bool needs_conversion(RequiredType required) {
  return conversion_for(required) != RequiredType::kAny;
}

/// Rewrites a field as a `$step` call that applies the path's last step to the rest of the path.
Expr last_step_of(const Expr& field) {
  Expr whole = field;
  whole.field.pop_back();
  const auto* name = std::get_if<std::string>(&field.field.back());
  Expr step =
      call_expr("$step", {whole, name != nullptr ? literal_expr(*name)
                                                 : literal_expr(static_cast<int64_t>(
                                                       std::get<size_t>(field.field.back())))});
  step.place = field.place;
  return step;
}

}  // namespace

void reject(Batch& batch, RowFault fault) {
  if (batch.fates[fault.row] != Fate::kEvent) return;
  batch.fates[fault.row] = Fate::kBad;
  batch.faults.push_back(std::move(fault));
}

Buffer<uint32_t> events_of(const Batch& batch, size_t begin, size_t end) {
  end = std::min(end, batch.size());
  Buffer<uint32_t> events(end - begin);
  size_t count = 0;
  for (size_t row = begin; row < end; ++row) {
    events[count] = row;
    count += batch.fates[row] == Fate::kEvent ? 1 : 0;
  }
  events.resize(count);
  return events;
}

KeyColumn make_keys_of_events(Batch& batch, std::span<const Value* const> columns) {
  const size_t rows = batch.size();
  if (columns.empty() ||
      2 * static_cast<size_t>(std::ranges::count(batch.fates, Fate::kEvent)) > rows)
    return make_keys(columns, rows, batch.table.arena);
  const Buffer<uint32_t> events = events_of(batch);
  std::vector<const Value*> gathered;
  gathered.reserve(columns.size());
  for (const Value* column : columns) {
    const std::span<Value> cells = batch.table.arena.allocate<Value>(events.size());
    for (size_t at = 0; at < events.size(); ++at) cells[at] = column[events[at]];
    gathered.push_back(cells.data());
  }
  const KeyColumn few = make_keys(gathered, events.size(), batch.table.arena);
  KeyColumn all = make_keys({}, rows, batch.table.arena);
  for (size_t at = 0; at < events.size(); ++at) {
    all.keys[events[at]] = few.keys[at];
    all.hashes[events[at]] = few.hashes[at];
  }
  return all;
}

RowColumns::Stage RowColumns::begin_stage(const Zone& zone) {
  zone_ = zone;
  return ++stage_;
}

void RowColumns::check_definitions(size_t first) const {
  RowColumns trial = *this;
  for (size_t index = first; index < scope_.end(); ++index) {
    if (scope_[index].passed_as) trial.bind_definition(index, RequiredType::kAny);
  }
}

std::optional<size_t> RowColumns::field_in(size_t column) const {
  const auto field = std::ranges::lower_bound(fields_, column, {}, &Field::column);
  if (field == fields_.end() || field->column != column) return std::nullopt;
  return field - fields_.begin();
}

bool RowColumns::is_converted_field(size_t column) const {
  const std::optional<size_t> field = field_in(column);
  return field && fields_[*field].is_converted;
}

size_t RowColumns::add(const Expr& expr, RequiredType required) {
  Program program(expr, required, *this, zone_);
  const std::optional<size_t> column = program.plain_column();
  if (!column || (needs_conversion(required) && unconverted_.contains(*column))) {
    computed_.push_back({std::move(program), column_count_, stage_});
    return column_count_++;
  }
  const std::optional<size_t> field = field_in(*column);
  if (field && required != RequiredType::kAny && required != RequiredType::kDistinct &&
      !fields_[*field].strict_from) {
    fields_[*field].strict_from = stage_;
  }
  if (needs_conversion(required)) plain_uses_.push_back(std::move(program));
  return *column;
}

size_t RowColumns::add_at(size_t point, const Expr& expr, RequiredType required) {
  const std::optional<size_t> outer = std::exchange(point_, point);
  const size_t column = add(expr, required);
  point_ = outer;
  return column;
}

bool RowColumns::converts(FieldPath path) const {
  size_t point = scope_.end();
  while (const std::optional<size_t> index = scope_.find(path, point)) {
    const RowScope::Definition& definition = scope_[*index];
    if (definition.is_event_time) return true;
    if (definition.expr.form != Expr::Form::kField) return false;
    path = definition.expr.field;
    point = definition.point;
  }
  return scope_.is_input_field(path, point) && scope_.input().converts(path);
}

size_t RowColumns::pass_on(const FieldRequest& request) {
  FieldPath path = request.path;
  size_t point = scope_.end();
  for (std::optional<size_t> index;
       (index = scope_.find(path, point)) && scope_[*index].expr.form == Expr::Form::kField;) {
    path = scope_[*index].expr.field;
    point = scope_[*index].point;
  }
  if (!scope_.find(path, point) && scope_.is_input_field(path, point) &&
      metadata::name_in(path).empty()) {
    return bind_field(path, request.required, false);
  }
  // Each later use converts a computed value, so that it is bad only in the branches that need it.
  const bool is_as_it_stands =
      request.required == RequiredType::kVerbatim || request.required == RequiredType::kKey;
  return add(field_expr(request.path, {}),
             is_as_it_stands || converts(request.path) ? request.required : RequiredType::kAny);
}

size_t RowColumns::add_joined_time(const std::vector<FieldPath>& parts) {
  const FieldRequest request{.path = parts[0],
                             .required = RequiredType::kTime,
                             .further_parts = {parts.begin() + 1, parts.end()}};
  fields_.push_back({{request, column_count_}, stage_});
  return column_count_++;
}

std::optional<size_t> RowColumns::time_column(size_t definition) const {
  const auto found = time_columns_.find(definition);
  return found == time_columns_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> RowColumns::bind(const Expr& expr, RequiredType required) {
  if (expr.form == Expr::Form::kCall) return bind_call(expr);
  const size_t point = point_.value_or(scope_.end());
  if (const auto index = scope_.find(expr.field, point)) return bind_definition(*index, required);
  if (const std::string_view name = metadata::name_in(expr.field);
      name == metadata::kObject || name == RowScope::kInputObject) {
    return name == metadata::kObject ? bind_object(point, false) : bind_object(0, true);
  }
  if (scope_.is_input_field(expr.field, point)) return bind_field(expr.field, required, true);
  if (expr.field.size() == 1) {
    const std::string name = to_string(expr.field);
    expr.place.refuse(fmt::format("there is no column {} here; {}", quote(name),
                                  suggest(name, to_strings(scope_.fields(point)), "columns")));
  }
  // If the column is a plain copy of an input field, the path continues into that field.
  if (const auto index = scope_.find({expr.field[0]}, point);
      index && scope_[*index].expr.form == Expr::Form::kField) {
    Expr inner = expr;
    inner.field = scope_[*index].expr.field;
    inner.field.insert(inner.field.end(), expr.field.begin() + 1, expr.field.end());
    const std::optional<size_t> outer = std::exchange(point_, scope_[*index].point);
    const std::optional<size_t> column = bind(inner, required);
    point_ = outer;
    return column;
  }
  return *unconverted_.insert(add(last_step_of(expr), RequiredType::kAny)).first;
}

std::optional<size_t> RowColumns::bind_call(const Expr& call) {
  if (call.function == kByContent) {
    const bool outer = std::exchange(is_shown_, true);
    const size_t column = add(call.arguments[0], RequiredType::kAny);
    is_shown_ = outer;
    return column;
  }
  if (call.function == metadata::kItem) {
    const Expr item = scope_.as_column(call.arguments[0], point_.value_or(scope_.end()));
    return add(item,
               item.form == Expr::Form::kField ? RequiredType::kVerbatim : RequiredType::kAny);
  }
  if (std::ranges::count(aggregate_functions(), call.function, &AggregateFunction::name) == 0 &&
      std::ranges::count(own_aggregates_, call.function, &OwnAggregate::name) == 0) {
    return std::nullopt;
  }
  call.place.refuse(
      Phrase("{}() sums up a window, but this is about one row; use it in {} or {}, and not "
             "inside another aggregate",
             call.function, opt::kAgg, opt::kHaving));
}

size_t RowColumns::bind_field(const FieldPath& path, RequiredType required, bool is_used_here) {
  const bool is_converted = scope_.input().converts(path);
  // A value that is only passed on keeps a spelling such as `007`, which a stricter use would lose.
  const bool is_passed_on = required == RequiredType::kAny && (is_shown_ || !is_used_here);
  const auto [place, is_new] = field_places_.try_emplace(
      {path, is_passed_on ? required : without_strictness(required)}, fields_.size());
  if (is_new) fields_.push_back({{{path, required}, column_count_++}, {}, stage_, is_converted});
  Field& field = fields_[place->second];
  field.request.required = std::max(field.request.required, required);
  if (!is_converted) unconverted_.insert(field.column);
  // Ordered fields are strict, or else stray text would silently compare with numbers.
  if (is_used_here && required == RequiredType::kOrdered && !field.strict_from)
    field.strict_from = stage_;
  return field.column;
}

/// A definition is compiled for each requirement that it is used with, since the requirement
/// decides how text is read.
size_t RowColumns::bind_definition(size_t index, RequiredType required) {
  const RowScope::Definition& definition = scope_[index];
  if (definition.is_event_time) {
    const auto [place, is_new] = time_columns_.try_emplace(index, column_count_);
    if (is_new) ++column_count_;
    return place->second;
  }
  const bool is_untyped =
      definition.has_untyped_text && Typing().of(definition.expr).is(TypeId::kText);
  // All uses must see the same random value.
  if (is_untyped || is_random(definition.expr)) required = RequiredType::kAny;
  if (const auto known = defined_columns_.find({index, required}); known != defined_columns_.end())
    return known->second;
  const Zone outer = std::exchange(zone_, definition.zone);
  const size_t column = add_at(definition.point, definition.expr, required);
  zone_ = outer;
  if (is_untyped) unconverted_.insert(column);
  return defined_columns_[{index, required}] = column;
}

size_t RowColumns::bind_object(size_t point, bool is_input_object) {
  const std::pair key(point, is_input_object);
  if (const auto known = object_columns_.find(key); known != object_columns_.end())
    return known->second;
  const Expr object = is_input_object ? scope_.input().object() : scope_.object(point);
  return object_columns_[key] = add_at(point, object, RequiredType::kVerbatim);
}

std::vector<Type> RowColumns::types(std::span<const Type> field_types) const {
  const bool refuses_text = unconverted_.empty();
  std::vector<Type> types(column_count_);
  for (const auto& [definition, column] : time_columns_) types[column] = Type::instant();
  for (size_t i = 0; i < fields_.size(); ++i) types[fields_[i].column] = field_types[i];
  for (const Computed& computed : computed_) {
    types[computed.column] = computed.program.type(types, refuses_text);
  }
  for (const Program& use : plain_uses_) use.type(types, refuses_text);
  return types;
}

Meanings RowColumns::meanings(std::span<const Meaning> of_fields) const {
  Meanings all(column_count_, Meaning::of_arrival());
  for (size_t i = 0; i < fields_.size(); ++i) all[fields_[i].column] = of_fields[i];
  for (const Computed& computed : computed_)
    all[computed.column] = meaning_of(computed.program, all);
  return all;
}

void RowColumns::make_strict(size_t field) {
  fields_[field].strict_from = fields_[field].first_stage;
}

void RowColumns::arrange(Batch& batch) const {
  std::vector<Column> decoded = std::exchange(batch.table.columns, {});
  batch.table.columns.resize(column_count_);
  for (size_t i = 0; i < fields_.size(); ++i) {
    batch.table.columns[fields_[i].column] = std::move(decoded[i]);
  }
  for (RowFault& fault : batch.cell_faults) {
    if (fault.column) fault.column = fields_[*fault.column].column;
  }
}

void RowColumns::compute(Stage stage, Batch& batch, RepeatedTime fallback) const {
  for (const RowFault& fault : batch.cell_faults) {
    if (fault.column && fields_[*field_in(*fault.column)].strict_from == stage)
      reject(batch, fault);
  }
  if (std::ranges::count(computed_, stage, &Computed::stage) == 0) return;

  const Buffer<uint32_t> events = events_of(batch);
  RowFaults faults;
  for (const auto& [program, column, own_stage] : computed_) {
    if (own_stage == stage)
      batch.table.columns[column] = program.evaluate(batch.table, events, faults, fallback);
  }
  for (RowFault& fault : faults) reject(batch, std::move(fault));
}

}  // namespace windrow
