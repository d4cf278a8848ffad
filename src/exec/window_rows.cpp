#include "exec/window_rows.h"

#include <algorithm>
#include <cmath>

#include "base/option_ids.h"
#include "base/text.h"
#include "compute/window/key_forms.h"
#include "exec/column_names.h"
#include "plan/rules.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// Parses a session gap: a number of seconds, or a duration such as `30m`. Returns 0 for anything
/// else.
Nanos gap_of(const Value& cell) {
  if (cell.is_number()) {
    const double nanos = cell.as_number() * kSecond;
    return nanos > 0 && nanos < 0x1p63 ? std::llround(nanos) : 0;
  }
  try {
    return exact_length(parse_duration(trim(to_text(cell)), {}), {});
  } catch (const UsageError&) {
    return 0;
  }
}

}  // namespace

WindowRows::WindowRows(const WindowNode& node, const JobRules::Limits& limits,
                       const Windowing& windowing, RowChain& chain)
    : node_(node),
      windowing_(windowing),
      chain_(chain),
      needs_exact_times_(!windowing.has_grid() || node.windows.trigger ||
                         time_use_of_aggregates(node, limits.expression_depth) != TimeUse::kNone) {
  const std::vector<std::string> known = to_strings(chain.fields());
  const size_t depth = limits.expression_depth;
  for (const std::string& list : node.keys) {
    for (const NamedExpr& key : parse_columns(list, opt::kBy, known, depth))
      keys_.push_back({key.name, chain.columns().add(key.expr, RequiredType::kKey)});
  }
  for (const NamedExpr& key : node.parsed_keys)
    keys_.push_back({key.name, chain.columns().add(key.expr, RequiredType::kKey)});
  const auto add = [&](const std::optional<std::string>& text, Option option,
                       RequiredType required) -> std::optional<size_t> {
    if (!text) return std::nullopt;
    return chain.columns().add(parse_column(*text, option, known, depth), required);
  };
  gap_ = add(node.session_gap_field, opt::kSessionGapField, RequiredType::kAny);
  dedupe_ = add(node.dedupe_by, opt::kDedupeBy, RequiredType::kKey);
}

size_t WindowRows::keep(size_t column) {
  if (argument_set_.insert(column).second) arguments_.push_back(column);
  return column;
}

size_t WindowRows::add_argument(const Expr& expr, RequiredType required) {
  return keep(chain_.columns().add(expr, required));
}

size_t WindowRows::add_passed_on(const FieldRequest& request) {
  return keep(chain_.columns().pass_on(request));
}

std::vector<WindowRows::NamedColumn> WindowRows::add_whole_row() {
  std::vector<NamedColumn> row;
  for (const FieldRequest& own : chain_.whole_row())
    row.push_back(
        {to_string(own.path), add_argument(field_expr(own.path, "assign"), own.required)});
  return row;
}

void WindowRows::bind_types() {
  const Inputs* inputs = chain_.scope().input().inputs();
  began_in_format_1_ = inputs != nullptr && inputs->began_in_format_1();
}

const Value* WindowRows::key_cells(size_t column, Table& table) const {
  Column& cells = table.columns[column];
  if (began_in_format_1_) {
    give_keys_format_1_forms(cells, table.arena);
  } else if (!chain_.columns().is_converted_field(column)) {
    // Only computed keys need this, since a field's keys are normalized as they are read.
    unify_computed_keys(cells, chain_.types()[column].type, table.arena);
  }
  return cells.data();
}

void WindowRows::prepare(Batch& batch) const {
  chain_.prepare(batch, std::bind_front(&WindowRows::is_same, this));
  Table& table = batch.table;
  if (gap_) read_gaps(batch);
  const Zone& zone = node_.windows.shape.zone;
  for (const size_t column : arguments_) chain_.turn_lists_into_json(batch, column, zone);
  for (const NamedColumn& key : keys_) chain_.turn_lists_into_json(batch, key.column, zone);
  if (dedupe_) chain_.turn_lists_into_json(batch, *dedupe_, zone);
  std::vector<const Value*> key_columns;
  for (const NamedColumn& key : keys_) key_columns.push_back(key_cells(key.column, table));
  batch.keys = make_keys_of_events(batch, key_columns);
  if (dedupe_) {
    const Value* ids = key_cells(*dedupe_, table);
    batch.dedupe_keys = make_keys({&ids, 1}, batch.size(), table.arena);
  }
}

bool WindowRows::is_same(const Batch& rows, const Batch& twins, size_t row) const {
  const auto differs = [&](size_t column) {
    return compare(rows.table.columns[column][row], twins.table.columns[column][row]) != 0;
  };
  const auto windows = [&](const Batch& batch) {
    const Slice slice = windowing_.grid().slice_at(batch.times[row]);
    return std::pair(slice.first, slice.last);
  };
  return !needs_exact_times_ && windows(rows) == windows(twins) &&
         std::ranges::none_of(arguments_, differs) &&
         std::ranges::none_of(keys_, differs, &NamedColumn::column) &&
         !(dedupe_ && differs(*dedupe_));
}

void WindowRows::read_gaps(Batch& batch) const {
  batch.gaps.assign(batch.size(), 0);
  const Column& cells = batch.table.columns[*gap_];
  for (size_t row = 0; row < batch.size(); ++row) {
    if (batch.fates[row] != Fate::kEvent) continue;
    const Nanos gap = cells[row].is_null() ? windowing_.length() : gap_of(cells[row]);
    batch.gaps[row] = gap;
    if (gap > 0 && shift(batch.times[row], gap) < kAfterTime - 1) continue;
    reject(batch, {row, Phrase("column {}: {} is no session gap; write seconds above zero or a "
                               "duration such as 30m, or leave it empty and give {}",
                               quote(*node_.session_gap_field), quote(cells[row]), opt::kSession)});
  }
  std::ranges::sort(batch.faults, {}, &RowFault::row);
}

}  // namespace windrow
