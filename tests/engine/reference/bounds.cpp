#include "engine/reference/bounds.h"

namespace windrow::reference {

Bounds::Bounds(const WindowRules& rules)
    : rules_(rules),
      shape_(rules.shape),
      wall_clock_(shape_.zone.is_utc() ? nullptr : make_grid(shape_)) {}

std::vector<Interval> Bounds::opened_by(const Event& event) const {
  const Instant time = event.time;
  switch (shape_.kind) {
    case WindowKind::kGlobal: return {{kBeforeTime, kAfterTime}};
    case WindowKind::kTrailing: return {{time - shape_.length.nanos, time}};
    case WindowKind::kSession: return {{time, time + event.row->gap.value_or(shape_.length.nanos)}};
    default: return laid_over(time, time);
  }
}

std::vector<Interval> Bounds::laid_over(Instant first, Instant last) const {
  if (wall_clock_) return laid_on_wall_clock(first, last);

  const Nanos length = shape_.length.nanos;
  const Nanos between_starts = shape_.kind == WindowKind::kSliding ? shape_.slide.nanos : length;
  const Nanos between_ends = shape_.kind == WindowKind::kCumulate ? shape_.slide.nanos : length;
  const Instant last_start = last - floor_mod(last - shape_.offset.nanos, between_starts);

  std::vector<Interval> windows;
  for (Instant start = last_start; start + length > first; start -= between_starts) {
    for (Instant end = start + length; end > start && end > first; end -= between_ends) {
      windows.push_back({start, end});
    }
  }
  return windows;
}

std::vector<Interval> Bounds::laid_on_wall_clock(Instant first, Instant last) const {
  std::vector<Interval> windows;
  for (WindowIndex index = wall_clock_->slice_at(first).first;
       wall_clock_->window(index).start <= last; ++index) {
    windows.push_back(wall_clock_->window(index));
  }
  return windows;
}

Instant Bounds::due(Interval window) const {
  const bool takes_a_row_at_its_end = shape_.kind == WindowKind::kTrailing || shape_.merge_touching;
  return takes_a_row_at_its_end ? window.end + 1 : window.end;
}

Instant Bounds::expiry(Interval window) const {
  return shift(due(window), rules_.allowed_lateness.value_or(0));
}

}  // namespace windrow::reference
