#include "engine/reference/series.h"

#include "engine/reference/aggregates.h"

namespace windrow::reference {
namespace {

double as_double(const Event& event) {
  return std::visit([](auto value) { return static_cast<double>(value); }, *event.value);
}

bool shows(const Scenario& scenario, std::string_view name) {
  return std::ranges::count(scenario.aggregates, name) > 0;
}

}  // namespace

bool reads_previous_rows(const Scenario& scenario) {
  return shows(scenario, "rise") || shows(scenario, "speed") || shows(scenario, "level");
}

void Series::add(const Key& key, const Event& event) {
  if (!event.value) return;
  std::vector<Event>& events = values_[key];
  events.insert(std::ranges::upper_bound(events, event.time, {}, &Event::time), event);
}

Instant Series::stale_from(Instant time) const {
  return scenario_.windows.stale_after ? time + *scenario_.windows.stale_after : kAfterTime;
}

void Series::add_counter(Pane& pane) {
  // The increase is the sum of these values: each row's own, and the opposite of the one before it.
  std::vector<Event> terms;
  const std::vector<Event>& all = values_[pane.key];
  for (const Event& event : pane.events) {
    if (!event.value) continue;
    const auto own = std::ranges::find(all, event.arrival, &Event::arrival);
    const bool has_previous = own != all.begin() && event.time < stale_from(own[-1].time);
    if (own != all.begin() && !has_previous) sights_.insert("stale value");
    Event previous = has_previous ? own[-1] : event;
    terms.push_back(event);
    if (as_double(event) < as_double(previous)) {
      sights_.insert("counter reset");
      continue;
    }
    if (previous.time < pane.bounds.start) sights_.insert("rise from before the window");
    previous.value = std::visit([](auto value) { return Number(-value); }, *previous.value);
    terms.push_back(previous);
  }
  const Cell rise = pane.series_cells["rise"] = aggregate_named("total").of(terms);
  if (rise == null_cell() || !shows(scenario_, "speed")) return;
  pane.series_cells["speed"] =
      std::stod(text_of(rise)) * kSecond / static_cast<double>(pane.bounds.end - pane.bounds.start);
}

Cell Series::time_weighted_mean(const Pane& pane) {
  const std::vector<Event>& all = values_[pane.key];
  long double area = 0;
  Nanos held = 0;
  for (size_t at = 0; at < all.size(); ++at) {
    const Instant next = at + 1 < all.size() ? all[at + 1].time : kAfterTime;
    const Instant from = std::max(all[at].time, pane.bounds.start);
    const Instant to = std::min({next, stale_from(all[at].time), pane.bounds.end});
    if (to <= from) continue;
    area += static_cast<long double>(as_double(all[at])) * (to - from);
    held += to - from;
  }
  if (held > 0 && pane.events.empty()) sights_.insert("value held through a window");
  if (held > 0) return static_cast<double>(area / held);
  // All its values lie at its very end.
  const Cell last = aggregate_named("closing").of(pane.events);
  return last == null_cell() ? last : std::stod(text_of(last));
}

const Series::Means::value_type* Series::latest_mean(const Pane& pane) {
  const Means::value_type* latest = nullptr;
  for (const auto& one : means_[pane.key]) {
    if (one.first.end <= pane.bounds.end && one.second != null_cell()) latest = &one;
  }
  return latest != nullptr && pane.bounds.end <= stale_from(latest->first.end) ? latest : nullptr;
}

/// Returns nothing while the pane must wait.
std::optional<Cell> Series::interpolated(const Pane& pane, const Moment& now) {
  const auto* left = latest_mean(pane);
  if (left == nullptr) return null_cell();
  if (left->first == pane.bounds) return left->second;
  const Instant last_end = std::min(
      stale_from(pane.bounds.end),
      scenario_.windows.fill_for ? pane.bounds.end + *scenario_.windows.fill_for : kAfterTime);
  for (const auto& [window, mean] : means_[pane.key]) {
    if (window.end <= pane.bounds.end || window.end > last_end) continue;
    if (window.end > stale_from(left->first.end)) return null_cell();
    if (mean == null_cell()) continue;
    sights_.insert("gap interpolated");
    const double share = static_cast<double>(pane.bounds.start - left->first.start) /
                         static_cast<double>(window.start - left->first.start);
    return std::get<double>(left->second) * (1 - share) + std::get<double>(mean) * share;
  }
  if (now.is_end_of_input()) return null_cell();
  if (last_end == kAfterTime || now.watermark < bounds_.due({0, last_end})) return std::nullopt;
  sights_.insert("wait given up");
  return null_cell();
}

std::vector<Pane> Series::complete(std::vector<Pane> panes, const Moment& now) {
  std::sort(panes.begin(), panes.end());
  for (Pane& pane : panes) {
    if (shows(scenario_, "rise") || shows(scenario_, "speed")) add_counter(pane);
    if (shows(scenario_, "level")) pane.series_cells["level"] = time_weighted_mean(pane);
    if (!shows(scenario_, "carried") && !shows(scenario_, "between")) continue;
    means_[pane.key].emplace_back(pane.bounds, aggregate_named("average").of(pane.events));
    const auto* latest = latest_mean(pane);
    pane.series_cells["carried"] = latest != nullptr ? latest->second : null_cell();
    if (latest != nullptr && latest->first != pane.bounds) sights_.insert("result carried");
  }
  if (!shows(scenario_, "between")) return panes;
  waiting_.insert(waiting_.end(), panes.begin(), panes.end());
  panes.clear();
  for (Pane& pane : std::exchange(waiting_, {})) {
    const std::optional<Cell> cell = interpolated(pane, now);
    if (cell) pane.series_cells["between"] = *cell;
    (cell ? panes : waiting_).push_back(std::move(pane));
  }
  return panes;
}

}  // namespace windrow::reference
