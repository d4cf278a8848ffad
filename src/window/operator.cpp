#include "window/operator.h"

#include <algorithm>

namespace windrow {

void WindowOperator::push(const Steps& steps) {
  steps_ = steps;
  next_event_ = 0;
  event_keys_.resize(steps.events.size());
  keys_.look_up(steps.keys, steps.hashes, event_keys_);
  resize_keys(keys_.id_limit());
}

bool WindowOperator::take(Results& out, size_t enough) {
  out_ = &out;
  states_.connect(steps_.values, out.values, out.arena);
  // Blocks are much alike, and growing each from nothing would copy it over and over.
  const size_t expected = std::min(last_result_count_, enough) * 9 / 8;
  out.heads.reserve(expected);
  for (Column& column : out.values) column.reserve(expected);
  bool used_up = false;
  while (!used_up && out.heads.size() < enough) {
    const bool events_left = next_event_ < steps_.events.size();
    if (fire_before(events_left ? steps_.events[next_event_] : steps_.rows)) continue;
    if (events_left) next_event_ = add_events(next_event_);
    used_up = !events_left;
  }
  states_.flush();
  last_result_count_ = out.heads.size();
  if (used_up) keys_.sweep();
  return used_up;
}

std::string WindowOperator::save() { return save_keys(keys_, key_saver()); }

void WindowOperator::load(std::span<const SavedBytes> parts, HashRange own) {
  std::vector<SavedKey> saved_keys = load_keys(parts, own, keys_);
  resize_keys(keys_.id_limit());
  Results none;
  states_.connect({}, none.values, none.arena);
  for (auto& [id, kept] : saved_keys) {
    load_key(id, kept);
    Loader::require(kept.is_at_end() && keys_.is_held(id));
  }
  finish_loading();
  states_.flush();
}

}  // namespace windrow
