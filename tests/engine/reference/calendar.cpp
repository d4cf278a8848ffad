#include "engine/reference/calendar.h"

#include <algorithm>
#include <stdexcept>

namespace windrow::reference {
namespace {

using TimePoint = cctz::time_point<cctz::seconds>;

TimePoint point_of(Instant time) { return TimePoint(cctz::seconds(floor_div(time, kSecond))); }
Instant instant_of(TimePoint point) { return point.time_since_epoch().count() * kSecond; }

/// The length of a duration without its months, with days of 24 hours.
Nanos without_months(const Duration& duration) {
  return (duration.weeks * 7 + duration.days) * kDay + duration.nanos;
}

}  // namespace

Calendar::Calendar(const WindowShape& shape, Sights& sights) : shape_(shape), sights_(sights) {
  if (!cctz::load_time_zone(shape.zone.name(), &zone_)) {
    throw std::invalid_argument("cctz does not know the zone " + shape.zone.name());
  }
}

bool Calendar::is_on_wall_clock(const Duration& step) {
  // Clocks are only changed by whole seconds, which moves no boundary of a shorter step.
  return step.nanos == 0 || (step.nanos >= kSecond && kDay % step.nanos == 0);
}

Nanos Calendar::longest(const Duration& duration) {
  return duration.months * 31 * kDay + without_months(duration);
}

cctz::civil_second Calendar::reading_of(const Duration& step, int64_t number) const {
  cctz::civil_day origin =
      cctz::civil_month(1970, 1) + (shape_.offset.months + number * step.months);
  if (step.weeks != 0) {
    const bool is_monday = shape_.week_start == WeekStart::kMonday;
    origin = cctz::prev_weekday(origin, is_monday ? cctz::weekday::monday : cctz::weekday::sunday);
  }
  return cctz::civil_second(origin) +
         (without_months(shape_.offset) + number * without_months(step)) / kSecond;
}

std::vector<Instant> Calendar::boundaries(const Duration& step, Interval span) const {
  // No clock is further from UTC than a day, and in UTC none needs to be allowed for.
  const Nanos margin = longest(step) + (shape_.zone.is_utc() ? 0 : kDay);
  const auto in_utc = [](Instant time) { return cctz::civil_second() + floor_div(time, kSecond); };
  int64_t number = floor_div(span.start - margin - longest(shape_.offset), longest(step));
  while (reading_of(step, number) > in_utc(span.start - margin)) --number;

  std::vector<Instant> found;
  for (; reading_of(step, number) <= in_utc(span.end + margin); ++number) {
    const cctz::time_zone::civil_lookup times = zone_.lookup(reading_of(step, number));
    const bool is_skipped = times.kind == cctz::time_zone::civil_lookup::SKIPPED;
    found.push_back(instant_of(is_skipped ? times.trans : times.pre));
    if (is_skipped) sights_.insert("boundary skipped");
    if (times.kind != cctz::time_zone::civil_lookup::REPEATED) continue;
    const bool counts_twice = longest(step) <= kHour;
    if (counts_twice) found.push_back(instant_of(times.post));
    sights_.insert(counts_twice ? "boundary counted twice" : "repeated boundary counted once");
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool Calendar::changes_during(Interval window) const {
  return zone_.lookup(point_of(window.start)).offset != zone_.lookup(point_of(window.end)).offset;
}

}  // namespace windrow::reference
