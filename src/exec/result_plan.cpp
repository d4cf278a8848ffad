#include "exec/result_plan.h"

#include <algorithm>
#include <numeric>

#include "base/option_ids.h"
#include "base/text.h"
#include "compute/aggregate/holistic.h"
#include "exec/column_names.h"
#include "table/value_text.h"

namespace windrow {

using Fact = ResultColumns::Fact;

ResultPlan::ResultPlan(const WindowNode& node, const JobRules& rules, const Windowing& windowing,
                       WindowRows& rows)
    : node_(node), rules_(rules), rows_(rows), columns_(node, rows) {
  const bool gives_rows = node_.gives == WindowNode::Gives::kRows;
  if (gives_rows) show_rows(rows);
  show_window();
  for (size_t i = 0; i < rows.keys().size(); ++i) {
    if (gives_rows) {
      columns_.name(rows.keys()[i].name, i);
    } else {
      show(rows.keys()[i].name, i, Role::kKey);
    }
  }
  if (node_.session_extent) {
    show_aggregates(std::string(kSessionExtent), Role::kOther);
  }
  if (node_.parsed_aggregates) {
    for (const auto& [name, expr] : *node_.parsed_aggregates)
      show(name, columns_.add(expr, RequiredType::kAny), Role::kAggregate);
  } else if (node_.aggregates.empty() && !gives_rows) {
    show_aggregates("count()");
  }
  for (const std::string& list : node_.aggregates) show_aggregates(list);
  if (windowing.has_panes()) show_panes();
  if (node_.partial == WindowNode::Partial::kMark) show("window_partial", Fact::kIsPartial);
  if (node_.partial == WindowNode::Partial::kDrop) dropped_if_ = columns_.add(Fact::kIsPartial);

  for (const std::string& condition : node_.having) {
    const Expr expr = parse_expression(condition, opt::kHaving, rules_.limits.expression_depth);
    conditions_.push_back(columns_.add(expr, RequiredType::kBool));
  }
  if (node_.top) top_ = parse_top();
}

size_t ResultPlan::add_row_column(size_t column) {
  std::vector<size_t>& sources = row_list_->sources;
  const size_t place = std::ranges::find(sources, column) - sources.begin();
  if (place == sources.size()) sources.push_back(column);
  return place < row_width_ ? place : place + shown_.size();
}

void ResultPlan::finish() {
  if (row_list_) columns_.set_first_aggregate(make_collect_rows({.columns = row_list_->sources}));
}

std::vector<Type> ResultPlan::types(std::span<const Type> row_types) const {
  std::vector<Type> projected;
  if (row_list_) {
    for (const size_t column : row_list_->sources) projected.push_back(row_types[column]);
  }
  const std::vector<Type> all = columns_.types(row_types);
  auto place = projected.begin() + static_cast<ptrdiff_t>(row_width_);
  for (const size_t column : shown_) place = projected.insert(place, all[column]) + 1;
  return projected;
}

void ResultPlan::show_name(const std::string& name, Role role) {
  if (names_.find_exact(name)) {
    throw UsageError(
        "two columns of the results are called {}; name one otherwise, with NAME=... in {} or {}, "
        "or with {} or {}",
        quote(name), opt::kAgg, opt::kBy, opt::kStartField, opt::kEndField);
  }
  names_.add(name);
  roles_.push_back(role);
}

void ResultPlan::show(const std::string& name, size_t column, Role role) {
  show_name(name, role);
  shown_.push_back(column);
  columns_.name(name, column);
}

void ResultPlan::show(const std::string& name, Fact fact, Role role) {
  show(name, columns_.add(fact), role);
}

void ResultPlan::show_window() {
  show(node_.start_field, Fact::kStart, Role::kStart);
  show(node_.end_field, Fact::kEnd, Role::kEnd);
  if (node_.max_field) show(*node_.max_field, Fact::kMaxTime);
}

void ResultPlan::show_aggregates(const std::string& list, Role role) {
  for (const NamedExpr& item : parse_named_list(list, opt::kAgg, rules_.limits.expression_depth)) {
    const size_t column = columns_.add(item.expr, RequiredType::kAny);
    show(item.name.empty() ? default_name(item.expr) : item.name, column, role);
  }
}

/// An aggregate collects the rows, so that they go through the same windows and triggers as
/// results.
void ResultPlan::show_rows(WindowRows& rows) {
  row_list_ = {columns_.add(std::unique_ptr<Aggregate>())};
  // A row is kept as its cells, so it must have one even if no later node names any.
  if (node_.hides_columns)
    return row_list_->sources.push_back(rows.add_argument(literal_expr(true), RequiredType::kAny));
  for (const auto& [name, column] : rows.add_whole_row()) {
    show_name(name, Role::kOther);
    row_list_->sources.push_back(column);
  }
  row_width_ = row_list_->sources.size();
}

void ResultPlan::show_panes() {
  show("pane_index", Fact::kPaneIndex);
  show("pane_timing", Fact::kPaneTiming);
  show("pane_last", Fact::kPaneIsLast);
  if (node_.windows.panes == PaneMode::kRetracting) {
    show("pane_retract", Fact::kPaneIsRetraction, Role::kRetraction);
  }
}

ResultPlan::Top ResultPlan::parse_top() {
  const auto [count, ranked, keeps_ties] =
      parse_top_clause(*node_.top, columns_.names(), rules_.limits.expression_depth);
  return {count, columns_.add(ranked, RequiredType::kOrdered), keeps_ties};
}

Table ResultPlan::project(const Piece& piece,
                          const std::function<void(const RowSite&, const Phrase&)>& bad) const {
  Chosen chosen = choose_from(piece);
  chosen.is_given_whole = true;
  Projected projected = project_next(chosen);
  for (const RowFault& fault : projected.bad)
    bad(site_of(chosen.entries[fault.row]), fault.message);
  return std::move(projected.table);
}

ResultPlan::Chosen ResultPlan::choose_from(const Piece& piece) const {
  Chosen chosen{piece.in_order()};
  chosen.table = columns_.compute(piece, chosen.entries, chosen.faults);
  chosen.results = choose(chosen.table, chosen.entries, chosen.faults);
  return chosen;
}

ResultPlan::Projected ResultPlan::project_next(Chosen& chosen) const {
  std::vector<uint32_t> results;
  std::vector<Column> shown;
  if (row_list_) {
    shown = unpack_rows(chosen, results);
  } else {
    results = std::move(chosen.results);
    chosen.is_done = true;
  }
  const bool keeps_all = results.size() == chosen.table.rows && !row_list_;
  for (auto column = shown_.begin(); column != shown_.end(); ++column) {
    Column& values = chosen.table.columns[*column];
    if (keeps_all && std::find(column + 1, shown_.end(), *column) == shown_.end()) {
      shown.push_back(std::move(values));
    } else {
      std::ranges::transform(results, shown.emplace_back(results.size()).begin(),
                             [&](uint32_t row) { return values[row]; });
    }
  }
  const auto own_end = shown.begin() + static_cast<ptrdiff_t>(row_width_);
  std::rotate(own_end, shown.end() - std::ssize(shown_), shown.end());
  Table table = chosen.is_done ? std::move(chosen.table) : Table();
  RowFaults faults = chosen.is_done ? std::move(chosen.faults) : RowFaults();
  table.rows = results.size();
  table.columns = std::move(shown);
  return {std::move(table), std::move(results), std::move(faults)};
}

RowSite ResultPlan::site_of(const Piece::Entry& entry) const {
  const ResultHead& head = *entry.head;
  TimeWriter times({.zone = node_.windows.shape.zone});
  std::string record;
  const auto put = [&](const std::string& name, const Value& cell) {
    append_json_string(record += record.empty() ? '{' : ',', name);
    append_json(record += ':', cell, times);
  };
  put(node_.start_field, start_cell(head.window));
  put(node_.end_field, end_cell(head.window));
  Arena arena;
  std::string_view rest = head.key.bytes();
  for (const WindowRows::NamedColumn& key : rows_.keys())
    put(key.name, Key::take_column(rest, arena));
  return {describe(head), std::nullopt, std::nullopt, record + '}', true, entry.is_retraction()};
}

/// True if a result is filtered out whatever values its faulty cells would have had. `faults` are
/// all of that result's faults.
bool ResultPlan::is_filtered_out(const Table& table, std::span<const RowFault> faults) const {
  const size_t row = faults.front().row;
  if (dropped_if_ && table.columns[*dropped_if_][row].is_true()) return true;
  return std::ranges::any_of(conditions_, [&](size_t condition) {
    const auto is_used = [&](const RowFault& fault) {
      return columns_.depends_on(condition, fault.column.value());
    };
    return !table.columns[condition][row].is_true() && std::ranges::none_of(faults, is_used);
  });
}

/// Returns the rows to output. Leaves in `faults` the first fault of each bad result, in order.
std::vector<uint32_t> ResultPlan::choose(const Table& table, std::span<const Piece::Entry> entries,
                                         RowFaults& faults) const {
  std::ranges::stable_sort(faults, {}, &RowFault::row);
  RowFaults firsts;
  for (auto first = faults.begin(); first != faults.end();) {
    const auto end = std::ranges::upper_bound(faults, first->row, {}, &RowFault::row);
    if (!is_filtered_out(table, {first, end})) firsts.push_back(*first);
    first = end;
  }
  faults = std::move(firsts);

  std::vector<uint32_t> chosen(table.rows);
  std::iota(chosen.begin(), chosen.end(), 0);
  if (!faults.empty()) {
    const auto first = std::ranges::find_if(
        faults, [&](const RowFault& fault) { return !entries[fault.row].is_retraction(); });
    if (!rules_.skips_bad_rows && first != faults.end()) {
      // A window's ranking is output whole or not at all.
      const auto is_ranked_with_it = [&](size_t row) {
        return top_ && entries[row].head->window == entries[first->row].head->window;
      };
      chosen.resize(first->row);
      while (!chosen.empty() && is_ranked_with_it(chosen.back())) chosen.pop_back();
    }
    std::erase_if(chosen, [&](size_t row) {
      return std::ranges::binary_search(faults, row, {}, &RowFault::row);
    });
  }
  for (const size_t condition : conditions_) {
    std::erase_if(chosen, [&](uint32_t row) { return !table.columns[condition][row].is_true(); });
  }
  if (dropped_if_) {
    std::erase_if(chosen, [&](uint32_t row) { return table.columns[*dropped_if_][row].is_true(); });
  }
  if (top_) keep_top(table, entries, chosen);
  return chosen;
}

void ResultPlan::keep_top(const Table& table, std::span<const Piece::Entry> entries,
                          std::vector<uint32_t>& chosen) const {
  const Column& ranked = table.columns[top_->column];
  const auto ranks_higher = [&](uint32_t a, uint32_t b) {
    const auto order = compare(ranked[a], ranked[b]);
    return order == 0 ? a < b : order > 0;
  };
  std::vector<uint32_t> kept;
  for (auto first = chosen.begin(); first != chosen.end();) {
    const Interval window = entries[*first].head->window;
    const auto end = std::find_if(
        first, chosen.end(), [&](uint32_t row) { return entries[row].head->window != window; });
    const auto last =
        first + static_cast<ptrdiff_t>(std::min<size_t>(top_->count, end - first)) - 1;
    std::nth_element(first, last, end, ranks_higher);
    const auto ties = [&](uint32_t row) { return compare(ranked[row], ranked[*last]) == 0; };
    const auto cut = top_->keeps_ties ? std::partition(last + 1, end, ties) : last + 1;
    std::sort(first, cut);
    kept.insert(kept.end(), first, cut);
    first = end;
  }
  chosen = std::move(kept);
}

/// Returns the input columns of the next rows, and in `results` the result that each row belongs
/// to.
std::vector<Column> ResultPlan::unpack_rows(Chosen& chosen, std::vector<uint32_t>& results) const {
  constexpr size_t kUsualCells = size_t{128} << 10;
  const size_t width = row_list_->sources.size();
  const auto cells_of = [&](uint32_t result) {
    const Value& list = chosen.table.columns[row_list_->column][result];
    return list.is_null() ? std::span<const Value>() : list.as_list();
  };
  // Dense rows go in one table, since only a piece's first table is encoded in parallel.
  size_t stored = 0;
  for (const uint32_t result : chosen.results) stored += cells_of(result).size();
  constexpr size_t kManyColumns = 1000;
  if (width > kManyColumns) stored = 0;  // A few such rows would already fill memory.
  const size_t most_cells = chosen.is_given_whole ? SIZE_MAX : std::max(kUsualCells, 4 * stored);

  std::vector<const Value*> rows;
  while (chosen.next_result < chosen.results.size() && rows.size() * width <= most_cells) {
    const uint32_t result = chosen.results[chosen.next_result];
    const std::span<const Value> cells = cells_of(result);
    if (chosen.next_cell == cells.size()) {
      ++chosen.next_result;
      chosen.next_cell = 0;
      continue;
    }
    rows.push_back(&cells[chosen.next_cell]);
    results.push_back(result);
    for (size_t column = 0; column < width;) column += run_length(cells[chosen.next_cell++]);
  }
  chosen.is_done = chosen.next_result == chosen.results.size();

  std::vector<Column> columns(width, Column(rows.size(), Value::null()));
  for (size_t row = 0; row < rows.size(); ++row) {
    const Value* cell = rows[row];
    for (size_t column = 0; column < width; column += run_length(*cell++)) {
      if (!cell->is_null()) columns[column][row] = *cell;
    }
  }
  return columns;
}

}  // namespace windrow
