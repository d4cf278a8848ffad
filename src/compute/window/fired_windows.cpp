#include "compute/window/fired_windows.h"

#include <algorithm>

#include "compute/window/expiry.h"

namespace windrow {

bool FiredWindows::insert(const Key& key, Interval window) {
  horizon_ = std::max(horizon_, shift(window.end, 1));
  Spans& spans = by_key_[std::string(key.bytes())];
  if (!windowing_.has_grid()) return spans.emplace(window.end, window.start).second;

  const WindowIndex index = windowing_.index_of(window);
  const auto next = spans.lower_bound(Span{index, INT64_MIN});
  if (next != spans.end() && next->second <= index) return false;
  WindowIndex first = index;
  if (next != spans.begin() && std::prev(next)->first == index - 1) {
    first = spans.extract(std::prev(next)).value().second;
  }
  spans.emplace(index, first);
  return true;
}

bool FiredWindows::erase(const Key& key, Interval window) {
  const auto found = by_key_.find(key.bytes());
  if (found == by_key_.end()) return false;
  Spans& spans = found->second;
  const bool was_there = windowing_.has_grid() ? erase_numbers(spans, windowing_.index_of(window),
                                                               windowing_.index_of(window))
                                                     .has_value()
                                               : spans.erase({window.end, window.start}) > 0;
  if (spans.empty()) by_key_.erase(found);
  return was_there;
}

std::optional<WindowIndex> FiredWindows::erase_numbers(Spans& spans, WindowIndex first,
                                                       WindowIndex last) {
  std::optional<WindowIndex> erased;
  for (auto at = spans.lower_bound(Span{first, INT64_MIN});
       at != spans.end() && at->second <= last;) {
    const auto [its_last, its_first] = *at;
    at = spans.erase(at);
    if (its_first < first) spans.emplace(first - 1, its_first);
    if (its_last > last) spans.emplace(its_last, last + 1);
    if (!erased) erased = std::max(first, its_first);
  }
  return erased;
}

bool FiredWindows::is_changed_by(const Span& span, Interval own) const {
  if (changes_later_windows()) return true;
  const Instant start = span.second;
  if (windowing_.rules().shape.kind == WindowKind::kTrailing) return start < own.start;
  if (windowing_.max_length() == 0) return start < own.end;
  return start <= own.start && own.start < shift(start, windowing_.max_length());
}

std::optional<Interval> FiredWindows::erase_changed_by(const Key& key, Interval own,
                                                       Instant watermark) {
  const auto found = by_key_.find(key.bytes());
  if (found == by_key_.end()) return std::nullopt;
  Spans& spans = found->second;
  std::optional<Interval> changed;
  if (windowing_.has_grid()) {
    const Grid& grid = windowing_.grid();
    const Slice slice = grid.slice_at(own.start);
    const WindowIndex first = first_unexpired(grid, slice, 0, watermark);
    const WindowIndex last = changes_later_windows() ? INT64_MAX : slice.last;
    if (const auto index = erase_numbers(spans, first, last))
      changed = windowing_.shown(grid.window(*index));
  } else {
    const Instant reached = std::max(own.start, watermark);
    for (auto at = spans.lower_bound(Span{reached, INT64_MIN}); at != spans.end();) {
      if (due(*at) > reached && is_changed_by(*at, own)) {
        changed = {at->second, at->first};
        at = spans.erase(at);
        continue;
      }
      // Except among capped sessions, a window that ends later also starts later.
      if (at->second >= own.end && windowing_.max_length() == 0) break;
      ++at;
    }
  }
  if (spans.empty()) by_key_.erase(found);
  return changed;
}

void FiredWindows::erase_expired(Instant watermark) {
  if (windowing_.max_length() == 0) return;
  for (auto& [key, spans] : by_key_) {
    std::erase_if(spans, [&](const Span& span) { return due(span) <= watermark; });
  }
  std::erase_if(by_key_, [](const auto& entry) { return entry.second.empty(); });
}

void FiredWindows::save(Saver& saver) const {
  saver(by_key_.size());
  for (const auto& [key, spans] : by_key_) saver(key, std::vector(spans.begin(), spans.end()));
}

void FiredWindows::load(Loader& loader, HashRange own) {
  for (size_t left = loader.next_count(); left > 0; --left) {
    const auto key = loader.next<std::string>();
    const auto spans = loader.next<std::vector<Span>>();
    Loader::require(!spans.empty());
    if (!own.contains(Key::of_bytes(key).hash())) continue;
    by_key_[key].insert(spans.begin(), spans.end());
    const int64_t last = spans.back().first;
    horizon_ = std::max(
        horizon_, shift(windowing_.has_grid() ? windowing_.grid().window(last).end : last, 1));
  }
}

}  // namespace windrow
