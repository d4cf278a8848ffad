#include "engine/reference/trigger_state.h"

#include <algorithm>

namespace windrow::reference {

TriggerState::TriggerState(const Trigger& trigger) : kind_(trigger.kind), amount_(trigger.amount) {
  for (const Trigger& child : trigger.children) children_.emplace_back(child);
}

void TriggerState::add_row(Instant time, const View& view) {
  if (kind_ == Kind::kCount) ++rows_;
  if (kind_ == Kind::kAfter && !awaited_) awaited_ = view.now.clock + amount_;
  if (kind_ == Kind::kEvery && !awaited_) {
    awaited_ = (floor_div(std::max(time, view.now.watermark), amount_) + 1) * amount_;
  }

  // A merge can send a trigger back to an earlier child, so then all of them listen.
  if ((kind_ == Kind::kSequence || kind_ == Kind::kWatermark) && !view.can_merge) {
    if (turn() < children_.size()) children_[turn()].add_row(time, view);
    return;
  }
  for (TriggerState& child : children_) {
    if (kind_ != Kind::kAll || !child.is_finished_) child.add_row(time, view);
  }
}

bool TriggerState::is_ready(const View& view) const {
  const auto ready = [&](const TriggerState& child) { return child.is_ready(view); };
  const auto done = [&](const TriggerState& child) { return child.is_finished_ || ready(child); };
  const auto turn_is_ready = [&] { return turn() < children_.size() && ready(children_[turn()]); };
  switch (kind_) {
    case Kind::kWatermark: return (turn() == 0 && view.is_due) || turn_is_ready();
    case Kind::kCount: return rows_ >= amount_;
    case Kind::kAfter: return awaited_ && view.now.clock >= *awaited_;
    case Kind::kEvery: return awaited_ && view.now.watermark >= *awaited_;
    case Kind::kAny: return std::ranges::any_of(children_, done);
    case Kind::kAll: return std::ranges::all_of(children_, done);
    case Kind::kSequence: return turn_is_ready();
    case Kind::kRepeat:
    case Kind::kUntil: return std::ranges::any_of(children_, ready);
    case Kind::kNever: break;
  }
  return false;
}

void TriggerState::fire(const View& view) {
  switch (kind_) {
    case Kind::kWatermark: fire_watermark(view); break;
    case Kind::kAny:
      for (TriggerState& child : children_) child.is_ready(view) ? child.fire(view) : child.clear();
      is_finished_ = true;
      break;
    case Kind::kAll:
      for (TriggerState& child : children_) child.fire(view);
      is_finished_ = true;
      break;
    case Kind::kSequence:
      if (turn() < children_.size()) children_[turn()].fire(view);
      if (view.can_merge) clear();
      is_finished_ = turn() == children_.size();
      break;
    case Kind::kRepeat: children_[0].fire_and_repeat(view); break;
    case Kind::kUntil:
      if (children_[1].is_ready(view)) {
        children_[1].fire(view);
        children_[0].clear();
      } else {
        children_[0].fire(view);
      }
      is_finished_ = finished_children() > 0;
      break;
    default: clear(); is_finished_ = true;
  }
}

void TriggerState::fire_and_repeat(const View& view) {
  fire(view);
  if (is_finished_) reset();
}

void TriggerState::fire_watermark(const View& view) {
  if (turn() == 0 && view.is_due) {
    reset();
    on_time_part().is_finished_ = true;
  } else if (turn() < children_.size()) {
    children_[turn()].fire_and_repeat(view);
  }
  is_finished_ = turn() == children_.size();
}

void TriggerState::merge(const Sources& sources, const View& view) {
  switch (kind_) {
    case Kind::kWatermark: merge_watermark(sources, view); break;
    case Kind::kCount:
      is_finished_ = std::ranges::any_of(sources, &TriggerState::is_finished_);
      rows_ = 0;
      for (const TriggerState* source : sources) rows_ += is_finished_ ? 0 : source->rows_;
      break;
    case Kind::kAfter:
    case Kind::kEvery:
      for (const TriggerState* source : sources) {
        if (source->awaited_) awaited_ = std::min(awaited_.value_or(kAfterTime), *source->awaited_);
      }
      if (is_finished_) clear();
      break;
    case Kind::kSequence:
      for (size_t index = 0; index < children_.size(); ++index) {
        index <= turn() ? merge_child(index, sources, view) : children_[index].clear();
      }
      is_finished_ = turn() == children_.size();
      break;
    default:
      for (size_t index = 0; index < children_.size(); ++index) merge_child(index, sources, view);
      is_finished_ = finished_children() >= (kind_ == Kind::kAll ? children_.size() : 1);
  }
}

void TriggerState::merge_watermark(const Sources& sources, const View& view) {
  const auto was_on_time = [](const TriggerState* source) {
    return source->children_.empty() ? source->is_finished_ : source->turn() > 0;
  };
  const bool stays_late = view.is_due && std::ranges::all_of(sources, was_on_time);
  const size_t phase = stays_late ? 1 : 0;
  if (phase < children_.size()) merge_child(phase, sources, view);
  if (!stays_late && children_.size() == 2) children_[1].reset();
  on_time_part().is_finished_ = stays_late;
}

void TriggerState::merge_child(size_t index, const Sources& sources, const View& view) {
  Sources counterparts;
  counterparts.reserve(sources.size());
  for (const TriggerState* source : sources) counterparts.push_back(&source->children_[index]);
  children_[index].merge(counterparts, view);
}

bool TriggerState::is_woken(const Moment& before, const Moment& now) const {
  if (awaited_) {
    const Instant Moment::* time = kind_ == Kind::kAfter ? &Moment::clock : &Moment::watermark;
    return before.*time < *awaited_ && *awaited_ <= now.*time;
  }
  return std::ranges::any_of(
      children_, [&](const TriggerState& child) { return child.is_woken(before, now); });
}

void TriggerState::clear() {
  rows_ = 0;
  awaited_.reset();
  for (TriggerState& child : children_) child.clear();
}

void TriggerState::reset() {
  clear();
  is_finished_ = false;
  for (TriggerState& child : children_) child.reset();
}

size_t TriggerState::turn() const {
  return std::ranges::find(children_, false, &TriggerState::is_finished_) - children_.begin();
}

size_t TriggerState::finished_children() const {
  return std::ranges::count(children_, true, &TriggerState::is_finished_);
}

}  // namespace windrow::reference
