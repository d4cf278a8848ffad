#include "engine/reference/results.h"

#include "engine/reference/aggregates.h"

namespace windrow::reference {
namespace {

struct Result {
  Pane pane;
  bool is_retraction = false;
  const Row* assigned = nullptr;
};

/// Calls `put` with each column's name and value.
template <class Put>
void lay_out(const Result& result, const Scenario& scenario, Put put) {
  const Pane& pane = result.pane;
  const WindowRules& rules = scenario.windows;
  const bool is_global = rules.shape.kind == WindowKind::kGlobal;

  if (scenario.assigns) put("label", result.assigned->label);
  put("window_start", is_global ? null_cell() : time_cell(pane.bounds.start));
  put("window_end", is_global ? null_cell() : time_cell(pane.bounds.end));
  for (size_t part = 0; part < scenario.key_parts && !scenario.assigns; ++part) {
    put(key_column(part), pane.key[part] ? Cell(*pane.key[part]) : null_cell());
  }
  for (const std::string& name : scenario.aggregates) {
    put(name, aggregate_named(name).of(pane.events));
  }
  if (rules.trigger || rules.allowed_lateness) {
    put("pane_index", int_cell(pane.index));
    put("pane_timing", std::string(pane.timing));
    put("pane_last", bool_cell(pane.is_last));
  }
  if (rules.panes == PaneMode::kRetracting) put("pane_retract", bool_cell(result.is_retraction));
  if (scenario.partial == Job::Partial::kMark) put("window_partial", bool_cell(pane.is_partial()));
}

std::vector<Result> with_retractions(std::vector<Pane> panes) {
  std::vector<Result> results;
  std::sort(panes.begin(), panes.end());
  for (Pane& pane : panes) {
    std::sort(pane.replaced.begin(), pane.replaced.end());
    for (Pane& replaced : pane.replaced) results.push_back({std::move(replaced), true});
    results.push_back({std::move(pane)});
  }
  return results;
}

/// Null is below every number.
std::optional<double> rank_of(const Pane& pane, const std::string& column) {
  const Cell cell = aggregate_named(column).of(pane.events);
  if (cell == null_cell()) return std::nullopt;
  return std::stod(text_of(cell));
}

std::vector<Result> top_of(const std::vector<Result>& results, const Scenario::Top& top) {
  std::vector<std::optional<double>> ranks;
  ranks.reserve(results.size());
  for (const Result& result : results) ranks.push_back(rank_of(result.pane, top.column));

  std::vector<Result> kept;
  for (size_t own = 0; own < results.size(); ++own) {
    size_t beaten_by = 0;
    for (size_t other = 0; other < results.size(); ++other) {
      if (results[other].pane.bounds != results[own].pane.bounds) continue;
      // A window's results stand in the order of their keys.
      if (ranks[other] > ranks[own] || (ranks[other] == ranks[own] && other < own)) ++beaten_by;
    }
    if (beaten_by < top.count) kept.push_back(results[own]);
  }
  return kept;
}

void note_sights(const Result& result, Sights& sights) {
  const Pane& pane = result.pane;
  sights.insert(pane.timing);
  if (result.is_retraction) sights.insert("retraction");
  if (pane.replaced.size() > 1) sights.insert("several retractions");
  if (pane.events.empty()) sights.insert("empty pane");
  if (pane.bounds.start < 0 && pane.bounds.end > 0) sights.insert("window around 1970");
  if (pane.bounds.start < pane.fired_at.covered.start) sights.insert("window begun before");
  if (pane.bounds.end > pane.fired_at.covered.end) sights.insert("window cut short");
}

}  // namespace

std::vector<std::string> result_columns(const Scenario& scenario) {
  const Row any_row;
  const Result any{.pane = {.key = Key(scenario.key_parts)}, .assigned = &any_row};
  std::vector<std::string> names;
  lay_out(any, scenario, [&](const std::string& name, const Cell&) { names.push_back(name); });
  return names;
}

std::vector<std::vector<Cell>> results_of(std::vector<Pane> panes, const Scenario& scenario,
                                          Sights& sights) {
  std::vector<Result> results = with_retractions(std::move(panes));
  std::erase_if(results, [&](const Result& result) {
    return (scenario.partial == Job::Partial::kDrop && result.pane.is_partial()) ||
           std::ssize(result.pane.events) < scenario.least_count.value_or(0);
  });
  if (scenario.top) {
    const size_t candidates = results.size();
    results = top_of(results, *scenario.top);
    if (results.size() < candidates) sights.insert("key below the top");
  }

  std::vector<std::vector<Cell>> rows;
  const auto give = [&](const Result& result) {
    std::vector<Cell>& row = rows.emplace_back();
    lay_out(result, scenario, [&](const std::string&, const Cell& cell) { row.push_back(cell); });
  };
  for (Result& result : results) {
    note_sights(result, sights);
    if (!scenario.assigns) {
      give(result);
      continue;
    }
    for (const Event& event : result.pane.events) {
      result.assigned = event.row;
      give(result);
    }
  }
  return rows;
}

}  // namespace windrow::reference
