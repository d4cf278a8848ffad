#include "engine/reference/bounds.h"

namespace windrow::reference {

Bounds::Bounds(const WindowRules& rules, Sights& sights)
    : rules_(rules),
      shape_(rules.shape),
      sights_(sights),
      step_(shape_.kind == WindowKind::kSliding ? shape_.slide : shape_.length),
      calendar_(shape_, sights) {}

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
  if (rules_.closed_right) {
    first = shift(first, -1);
    last = shift(last, -1);
  }
  if (!Calendar::is_on_wall_clock(step_)) return laid_from_epoch(first, last);

  const Nanos reach = Calendar::longest(shape_.length);
  const Interval span{first - reach, last + reach};
  std::vector<Interval> windows = shape_.kind == WindowKind::kCumulate
                                      ? cumulating_on_wall_clock(span)
                                      : sliding_on_wall_clock(span);
  std::erase_if(windows,
                [&](Interval window) { return window.end <= first || window.start > last; });
  for (const Interval window : windows) {
    if (calendar_.changes_during(window)) sights_.insert("clocks change in a window");
  }
  return windows;
}

std::vector<Interval> Bounds::laid_from_epoch(Instant first, Instant last) const {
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

std::vector<Interval> Bounds::sliding_on_wall_clock(Interval span) const {
  const std::vector<Instant> starts = calendar_.boundaries(step_, span);
  const Nanos length = Calendar::longest(shape_.length);
  const bool is_exact = length % Calendar::longest(step_) != 0;
  const size_t steps = is_exact ? 0 : length / Calendar::longest(step_);
  std::vector<Interval> windows;
  for (size_t at = 0; at + steps < starts.size(); ++at) {
    windows.push_back({starts[at], is_exact ? starts[at] + length : starts[at + steps]});
  }
  return windows;
}

std::vector<Interval> Bounds::cumulating_on_wall_clock(Interval span) const {
  const std::vector<Instant> starts = calendar_.boundaries(shape_.length, span);
  std::vector<Interval> windows;
  for (const Instant end : calendar_.boundaries(shape_.slide, span)) {
    const auto next_start = std::ranges::lower_bound(starts, end);
    if (next_start != starts.begin()) windows.push_back({*std::prev(next_start), end});
  }
  return windows;
}

Instant Bounds::due(Interval window) const {
  const bool takes_a_row_at_its_end =
      shape_.kind == WindowKind::kTrailing || shape_.merge_touching || rules_.closed_right;
  return takes_a_row_at_its_end ? window.end + 1 : window.end;
}

Instant Bounds::expiry(Interval window) const {
  return shift(due(window), rules_.allowed_lateness.value_or(0));
}

}  // namespace windrow::reference
