// What is saved for a key: how many of its rows are held back, and for each in the order of time
// and then of input its time, its own session's end and its state. Then come its windows.

#include "compute/window/ordered_operators.h"

#include <algorithm>

#include "base/invariant.h"
#include "compute/window/by_key.h"

namespace windrow {

size_t OrderedOperator::add_events(size_t first) {
  new_states_.clear();
  for (size_t at = first; at < steps_.events.size(); ++at) {
    const Interval own = windowing_.own_session(steps_, at);
    WINDROW_ASSERT(own.start >= steps_.watermarks[steps_.events[at]],
                   "a row behind the watermark never reaches an operator that needs time order");
    new_states_.push_back(states_.create());
    keys_.hold(event_keys_[at]);
    held_back_.add({own.start, own.end, new_states_.back(), event_keys_[at]});
  }
  states_.add_all(new_states_, first);
  held_back_.seal();
  return steps_.events.size();
}

bool OrderedOperator::fire_before(size_t row) {
  return row == steps_.rows && advance(steps_.watermarks[row]);
}

KeySaver OrderedOperator::key_saver() {
  const auto is_unsaved = [this](const HeldRow& row) { return keys_.is_unsaved(row.key); };
  return [this, held = ByKey(held_back_.rows(is_unsaved)), save_windows = window_saver()](
             KeyId key, Saver& saver) mutable {
    const std::span rows = held[key];
    if (rows.size() > 1) std::ranges::stable_sort(rows, {}, &HeldRow::time);
    saver(rows.size());
    for (const HeldRow& row : rows) {
      note_due({row.time + 1});
      saver(row.time, row.session_end);
      states_.save(row.state, saver);
    }
    save_windows(key, saver);
  };
}

void OrderedOperator::load_key(KeyId key, Loader& loader) {
  for (size_t left = loader.next_count(); left > 0; --left) {
    HeldRow row{.key = key};
    loader(row.time, row.session_end);
    Loader::require(windowing_.usable_times().contains(row.time) && row.time <= row.session_end);
    row.state = states_.load(loader);
    keys_.hold(key);
    held_back_.add(row);
  }
  load_windows(key, loader);
}

void OrderedOperator::finish_loading() { held_back_.seal(); }

}  // namespace windrow
