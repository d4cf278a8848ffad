#include "exec/bound_window.h"

#include <algorithm>
#include <ranges>

#include "exec/time_precision.h"
#include "exec/window_gate.h"
#include "plan/metadata.h"
#include "table/codes.h"
#include "table/number_text.h"
#include "table/time_digits.h"

namespace windrow {
namespace {

/// The metadata that holds an assigned row's original JSON object.
constexpr std::string_view kAssignedObject = "assigned_object";

/// Parses the numbers in text keys. Keys keep their original text, but a later use may need
/// numbers.
void read_numbers(Column& keys, Arena& arena) {
  for (Value& key : keys) {
    if (key.kind() == Kind::kText && !is_code(key.as_text()))
      key = parse_number(key.as_text(), arena).value_or(key);
  }
}

}  // namespace

Instant whole_milliseconds(Instant time) {
  if (time == kAfterTime || time < kBeforeTime + kMillisecond) return time;
  return time - floor_mod(time, kMillisecond);
}

Instant ResultTimes::passed_on(Instant watermark) const {
  return whole_milliseconds(held_back(watermark, lag_));
}

uint32_t ResultTimes::firing_of(const Piece::Entry& result, const Timeline& timeline,
                                uint32_t from) const {
  // A result without a step fires when the watermark reaches its end.
  if (!result.results->panes.empty() || result.results->has_steps)
    return std::min(result.head->step, step_of(timeline.rows - 1, Phase::kWatermarkMoves));
  const Instant due = shift(result.head->window.end, beyond_end_);
  const Instant* after = timeline.watermarks.data() + 1;
  size_t row = row_of(from);
  if (after[row] < due) row = std::lower_bound(after + row, after + timeline.rows - 1, due) - after;
  return step_of(row, Phase::kWatermarkMoves);
}

BoundWindow::BoundWindow(const WindowNode& node, const JobRules& rules, const Windowing& windowing,
                         RowChain& chain)
    : node_(node),
      windowing_(windowing),
      times_(windowing),
      rows_(node, rules.limits, windowing, chain),
      results_(node, rules, windowing, rows_) {}

std::vector<FieldPath> BoundWindow::fields() {
  std::vector<FieldPath> paths;
  if (node_.hides_columns) paths = rows_.chain().fields();
  for (const std::string& name : results_.names()) paths.push_back({name});
  return paths;
}

bool BoundWindow::has_later_fields() {
  return gives_rows() && rows_.chain().scope().has_later_fields();
}

Expr BoundWindow::object() {
  if (!has_later_fields()) return Relation::object();
  return call_expr("$merge",
                   {Relation::object(), metadata::field(kAssignedObject), literal_expr(false)});
}

BoundWindow::Origin BoundWindow::origin_of(const FieldRequest& request) {
  using enum Origin::Kind;
  const std::string_view name = metadata::name_in(request.path);
  if (name == metadata::kTime) return {kTime};
  if (name == metadata::kWindowKeys) return {kKeys};
  const auto passed_on = [&](const FieldRequest& of_rows) {
    return Origin{kColumn, results_.add_row_column(rows_.add_passed_on(of_rows))};
  };
  if (name == kAssignedObject)
    return passed_on({metadata::path(metadata::kObject), RequiredType::kVerbatim});
  const std::optional<size_t> column = results_.find_column(to_string(request.path));
  const bool is_as_it_stands =
      request.required == RequiredType::kVerbatim || request.required == RequiredType::kKey;
  if (!column || (*column < results_.row_width() && !is_as_it_stands)) return passed_on(request);
  const bool is_key =
      results_.roles()[*column] == Role::kKey && node_.parsed_keys.empty() &&
      rows_.chain().columns().is_converted_field(
          std::ranges::find(rows_.keys(), results_.names()[*column], &WindowRows::NamedColumn::name)
              ->column);
  return {is_key && !is_as_it_stands ? kKeyByContent : kColumn, *column};
}

void BoundWindow::pass_on_requests() {
  for (const FieldRequest& request : std::exchange(requests_, {}))
    origins_.push_back(origin_of(request));
  results_.finish();
  std::set<size_t> used_later;
  for (Origin& origin : std::views::reverse(origins_)) {
    gives_times_ |= origin.kind == Origin::Kind::kTime;
    if (origin.kind <= Origin::Kind::kKeyByContent)
      origin.is_last_use = used_later.insert(origin.column).second;
  }
}

std::vector<FieldType> BoundWindow::types() {
  rows_.bind_types();
  std::vector<Type> row_types;
  for (const FieldType& column : rows_.chain().types()) row_types.push_back(column.type);
  std::vector<Type> all = results_.types(row_types);
  row_types.push_back(rows_.chain().times()->type(rows_.chain().types()));
  const int digits = set_time_precision(all, results_, node_, windowing_, row_types);
  schema_ = {results_.names(), {all.begin(), all.begin() + std::ssize(results_.names())}};

  const size_t first_key =
      std::ranges::find(results_.roles(), Role::kKey) - results_.roles().begin();
  std::vector<FieldType> requested;
  requested.reserve(origins_.size());
  for (const auto& [kind, column, is_last_use] : origins_) {
    FieldType& field = requested.emplace_back();
    if (kind == Origin::Kind::kTime) field.type = instant_with_digits(digits);
    if (kind > Origin::Kind::kKeyByContent) continue;
    if (kind == Origin::Kind::kColumn || !all[column].is(TypeId::kText)) field.type = all[column];
    if (column >= schema_.size()) continue;
    field.role = results_.roles()[column];
    field.key_count = rows_.keys().size();
    if (field.role == Role::kKey) field.key_index = column - first_key;
  }
  return requested;
}

/// The progress of projecting one piece's results.
struct BoundWindow::Projecting {
  Piece piece;
  std::shared_ptr<const Timeline> timeline;
  bool needs_steps;
  std::optional<ResultPlan::Chosen> chosen;
};

std::function<OutputRows()> BoundWindow::rows_of(Piece piece,
                                                 std::shared_ptr<const Timeline> timeline,
                                                 bool needs_steps) const {
  return [this, projecting = std::make_shared<Projecting>(
                    Projecting{std::move(piece), std::move(timeline), needs_steps})] {
    return project_next(projecting);
  };
}

OutputRows BoundWindow::project_next(const std::shared_ptr<Projecting>& projecting) const {
  if (!projecting->chosen) projecting->chosen = results_.choose_from(projecting->piece);
  ResultPlan::Chosen& chosen = *projecting->chosen;
  const Timeline& timeline = *projecting->timeline;
  const auto step_at = [&](uint32_t firing) {
    return timeline.step_at(row_of(firing), static_cast<Phase>(firing % 3));
  };
  auto [table, results, bad] = results_.project_next(chosen);

  OutputRows rows{.is_last = chosen.is_done};
  for (RowFault& fault : bad) {
    const Piece::Entry& entry = chosen.entries[fault.row];
    rows.bad.push_back({results_.site_of(entry), std::move(fault.message),
                        step_at(times_.firing_of(entry, timeline))});
  }
  Buffer<uint32_t> firings;
  rows.steps.assign(results.size(), 0);
  if (projecting->needs_steps || gives_times_) {
    firings.resize(results.size());
    for (uint32_t row = 0, firing = 0; row < results.size(); ++row) {
      firings[row] = firing = times_.firing_of(chosen.entries[results[row]], timeline, firing);
      // Unless steps are needed, the frontier stays at 0, and no row may lie beyond the frontier.
      if (projecting->needs_steps) rows.steps[row] = step_at(firing);
    }
  }

  std::vector<Column> projected = std::exchange(table.columns, {});
  for (const auto& [kind, column, is_last_use] : origins_) {
    Column& cells = table.columns.emplace_back();
    if (kind == Origin::Kind::kTime) {
      cells = times_of(*projecting, results, firings);
    } else if (kind == Origin::Kind::kKeys) {
      for (const uint32_t result : results) {
        const auto keys = table.arena.allocate<Value>(rows_.keys().size());
        std::string_view rest = chosen.entries[result].head->key.bytes();
        for (Value& key : keys) key = Key::take_column(rest, table.arena);
        cells.push_back(Value::of_list(keys));
      }
    } else {
      cells = is_last_use ? std::move(projected[column]) : Column(projected[column]);
      if (kind == Origin::Kind::kKeyByContent) read_numbers(cells, table.arena);
    }
  }
  table.owners.push_back(projecting);
  rows.table = std::move(table);
  rows.sites = [this, projecting,
                given = std::make_shared<std::vector<uint32_t>>(std::move(results))](size_t row) {
    return results_.site_of(projecting->chosen->entries[(*given)[row]]);
  };
  return rows;
}

Column BoundWindow::times_of(const Projecting& projecting, std::span<const uint32_t> results,
                             std::span<const uint32_t> firings) const {
  const Timeline& timeline = *projecting.timeline;
  Column times(results.size());
  for (size_t row = 0; row < results.size(); ++row) {
    const Instant end = projecting.chosen->entries[results[row]].window().end;
    const size_t at = row_of(firings[row]);
    const Instant own = end == kAfterTime ? timeline.greatest_times[at] : shift(end, -kMillisecond);
    times[row] = Value::of_time(std::max(own, times_.passed_on(timeline.watermarks[at])));
  }
  return times;
}

}  // namespace windrow
