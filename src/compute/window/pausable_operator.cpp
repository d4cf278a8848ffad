#include "compute/window/pausable_operator.h"

#include <algorithm>
#include <utility>

#include "base/counted.h"

namespace windrow {

PausableOperator::PausableOperator(const Windowing& windowing, MakeProcessor make, bool ranks_keys)
    : windowing_(windowing), make_(std::move(make)), ranks_keys_(ranks_keys), fired_(windowing) {
  const HeapMeter meter(bytes_);
  windows_ = make_();
}

void PausableOperator::push(const Steps& steps) {
  const HeapMeter meter(bytes_);
  steps_ = steps;
  if (!steps.is_pause() || steps.watermarks[0] != steps.watermarks[steps.rows]) ahead_.reset();
  if (!fired_.empty()) note_changed_windows();
  windows_->push(steps);
}

void PausableOperator::note_changed_windows() {
  for (size_t event = 0; event < steps_.events.size(); ++event) {
    if (steps_.values.times[event] >= fired_.horizon()) continue;
    const auto changed =
        fired_.erase_changed_by(owner_of(steps_.keys[event]), windowing_.own_session(steps_, event),
                                steps_.watermarks[steps_.events[event]]);
    if (changed && !reopened_) reopened_ = {0, *changed, steps_.keys[event]};
  }
}

bool PausableOperator::take(Results& out, size_t enough) {
  const HeapMeter meter(bytes_);
  bool is_done = false;
  do {
    if (is_going_ahead_) {
      is_done = ahead_->take(out, enough);
      is_going_ahead_ = !is_done;
      keep_new(out, [&](const Key& key, Interval window) { return fired_.insert(key, window); });
    } else {
      is_done = windows_->take(out, enough);
      if (!fired_.empty()) {
        keep_new(out, [&](const Key& key, Interval window) { return !fired_.erase(key, window); });
      }
      is_going_ahead_ = is_done && begin_going_ahead();
      is_done &= !is_going_ahead_;
    }
    if (!is_done && out.heads.empty()) out = {};
  } while (!is_done && out.heads.empty());

  if (const auto head = std::exchange(reopened_, std::nullopt)) {
    out.reopened = {0, head->window, head->key.copied_to(out.arena)};
  }
  return is_done;
}

bool PausableOperator::begin_going_ahead() {
  if (!steps_.is_pause() || windowing_.has_panes() || steps_.pause_time < windows_->next_due()) {
    return false;
  }
  if (!ahead_) {
    ahead_ = make_();
    windows_->copy_to(*ahead_);
    ahead_watermarks_[1] = steps_.watermarks[steps_.rows];
    fired_.erase_expired(ahead_watermarks_[1]);
  }
  ahead_watermarks_ = {ahead_watermarks_[1], std::max(ahead_watermarks_[1], steps_.pause_time)};
  Steps steps = steps_;
  steps.watermarks = ahead_watermarks_.data();
  ahead_->push(steps);
  return true;
}

std::string PausableOperator::save(RecordStore* store) {
  const HeapMeter meter(bytes_);
  Saver saver;
  saver(windows_->save(store));
  fired_.save(saver);
  return saver.take();
}

void PausableOperator::load(std::span<const SavedBytes> parts, HashRange own, RecordStore* store) {
  const HeapMeter meter(bytes_);
  std::vector<SavedBytes> of_windows(parts.begin(), parts.end());
  for (SavedBytes& part : of_windows) {
    if (part.format() < 2) continue;  // A format 1 part holds only the operator.
    Loader loader(part);
    loader(part);
    // Without all keys, a window cannot be known to be unchanged, so it will be ranked again.
    const bool lacks_keys = ranks_keys_ && own.end - own.begin < HashRange::kHashes;
    if (!lacks_keys) fired_.load(loader, own);
  }
  windows_->load(of_windows, own, store);
}

void PausableOperator::keep_new(Results& results,
                                const std::function<bool(const Key&, Interval)>& is_new) const {
  std::vector<bool> keeps(results.heads.size());
  for (size_t at = 0; at < keeps.size(); ++at) {
    const ResultHead& head = results.heads[at];
    const bool is_settled = ranks_keys_ && at > 0 && results.heads[at - 1].window == head.window;
    keeps[at] = is_settled ? bool(keeps[at - 1]) : is_new(owner_of(head.key), head.window);
  }
  const auto filter = [&](auto& items) {
    size_t kept = 0;
    for (size_t at = 0; at < items.size(); ++at) {
      if (keeps[at]) items[kept++] = items[at];
    }
    items.resize(kept);
  };
  filter(results.heads);
  for (Column& column : results.values) filter(column);
}

}  // namespace windrow
