#include "engine/reference/results.h"

#include "engine/reference/aggregates.h"

namespace windrow::reference {
namespace {

struct Result {
  Pane pane;
  bool is_retraction = false;
  const Row* assigned = nullptr;
};

Cell cell_of(const KeyPart& part) {
  if (!part.text) return null_cell();
  switch (part.type) {
    case KeyPart::Type::kBool: return bool_cell(*part.text == "true");
    case KeyPart::Type::kInt: return int_cell(std::stoll(*part.text));
    case KeyPart::Type::kFloat: return std::stod(*part.text);
    case KeyPart::Type::kText: break;
  }
  return *part.text;
}

/// Calls `put` with each column's name and value.
template <class Put>
void lay_out(const Result& result, const Scenario& scenario, Put put) {
  const Pane& pane = result.pane;
  const WindowRules& rules = scenario.windows;
  const bool is_global = rules.shape.kind == WindowKind::kGlobal;

  if (scenario.assigns) put("label", result.assigned->label);
  put("window_start", is_global ? null_cell() : time_cell(pane.bounds.start));
  put("window_end", is_global ? null_cell() : time_cell(pane.bounds.end));
  for (size_t part = 0; part < pane.key.size() && !scenario.assigns; ++part) {
    put(key_columns(scenario)[part], cell_of(pane.key[part]));
  }
  for (const std::string& name : scenario.aggregates) {
    const auto& of = aggregate_named(name).of;
    const auto found = pane.series_cells.find(name);
    put(name, of                                 ? of(pane.events)
              : found != pane.series_cells.end() ? found->second
                                                 : null_cell());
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

std::vector<Result> top_of(const std::vector<Result>& results, const Scenario::Top& top,
                           Sights& sights) {
  std::vector<std::optional<double>> ranks;
  ranks.reserve(results.size());
  for (const Result& result : results) ranks.push_back(rank_of(result.pane, top.column));

  std::vector<Result> kept;
  for (size_t own = 0; own < results.size(); ++own) {
    size_t beaten_by = 0;
    size_t tied_before = 0;
    for (size_t other = 0; other < results.size(); ++other) {
      if (results[other].pane.bounds != results[own].pane.bounds) continue;
      if (ranks[other] > ranks[own]) ++beaten_by;
      // A window's results stand in the order of their keys.
      if (ranks[other] == ranks[own] && other < own) ++tied_before;
    }
    if (beaten_by >= top.count) continue;
    const bool loses_tie = beaten_by + tied_before >= top.count;
    if (loses_tie) sights.insert(top.keeps_ties ? "tie kept" : "tie broken by key");
    if (!loses_tie || top.keeps_ties) kept.push_back(results[own]);
  }
  return kept;
}

/// False if the job shows the pane's sum, and that does not fit its type.
bool fits(const Pane& pane, const Scenario& scenario) {
  if (std::ranges::count(scenario.aggregates, "total") == 0) return true;
  try {
    aggregate_named("total").of(pane.events);
  } catch (const Overflow&) {
    return false;
  }
  return true;
}

/// True if the integers add up to more than 64 bits hold before the last of them has come.
bool passes_limit_on_the_way(const std::vector<Event>& events) {
  int64_t sum = 0;
  return std::ranges::any_of(events, [&](const Event& event) {
    const int64_t* integer = event.value ? std::get_if<int64_t>(&*event.value) : nullptr;
    return integer != nullptr && __builtin_add_overflow(sum, *integer, &sum);
  });
}

/// True if two keys of one window are spelled alike, as 1 and "1" or null and "null" are.
bool are_lookalikes(const Result& a, const Result& b) {
  const auto spelling = [](const KeyPart& part) { return part.text.value_or("null"); };
  return a.pane.bounds == b.pane.bounds && a.pane.key != b.pane.key &&
         std::ranges::equal(a.pane.key, b.pane.key, {}, spelling, spelling);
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
  const Result any{.pane = {.key = Key(key_columns(scenario).size())}, .assigned = &any_row};
  std::vector<std::string> names;
  lay_out(any, scenario, [&](const std::string& name, const Cell&) { names.push_back(name); });
  return names;
}

std::vector<std::vector<Cell>> results_of(std::vector<Pane> panes, const Scenario& scenario,
                                          uint64_t& bad_results, Sights& sights) {
  std::vector<Result> results = with_retractions(std::move(panes));
  std::erase_if(results, [&](const Result& result) {
    return (scenario.partial == Job::Partial::kDrop && result.pane.is_partial()) ||
           std::ssize(result.pane.events) < scenario.least_count.value_or(0);
  });
  std::erase_if(results, [&](const Result& result) {
    if (fits(result.pane, scenario)) return false;
    sights.insert("sum overflows");
    bad_results += result.is_retraction ? 0 : 1;
    return true;
  });
  if (scenario.top) {
    const size_t candidates = results.size();
    results = top_of(results, *scenario.top, sights);
    if (results.size() < candidates) sights.insert("key below the top");
  }

  if (std::ranges::adjacent_find(results, are_lookalikes) != results.end()) {
    sights.insert("keys spelled alike");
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
      if (passes_limit_on_the_way(result.pane.events)) sights.insert("sum comes back");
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
