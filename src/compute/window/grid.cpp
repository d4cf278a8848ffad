#include "compute/window/grid.h"

#include <stdexcept>
#include <string>

#include "base/error.h"
#include "base/option_ids.h"
#include "compute/window/calendar_grid.h"
#include "compute/window/exact_grid.h"

namespace windrow {
namespace {

class GlobalGrid final : public Grid {
 public:
  Slice slice_at(Instant /*time*/) const override { return {kAllTime, 0, 0}; }
  Interval window(WindowIndex /*index*/) const override { return kAllTime; }
  int64_t overlap() const override { return 1; }
  bool may_have_holes() const override { return false; }
  Interval usable_times() const override { return kAllTime; }

 private:
  static constexpr Interval kAllTime{kBeforeTime, kAfterTime};
};

bool is_in_months(const Duration& duration) { return duration.months != 0; }

bool has_calendar_part(const Duration& duration) {
  return duration.months != 0 || duration.weeks != 0 || duration.days != 0;
}

/// Checks a shape, and picks the simplest grid that lays it out.
class GridMaker {
 public:
  explicit GridMaker(const WindowShape& shape)
      : shape_(shape),
        length_(shape.length),
        step_(shape.kind == WindowKind::kFixed ? shape.length : shape.slide),
        is_cumulate_(shape.kind == WindowKind::kCumulate),
        option_(shape.kind == WindowKind::kFixed
                    ? opt::kFixed.with(to_string(length_))
                    : (is_cumulate_ ? opt::kCumulate : opt::kSliding)
                          .with(to_string(length_) + "/" + to_string(step_))) {}

  std::unique_ptr<const Grid> make() const {
    check_part(length_, "length");
    check_part(step_, is_cumulate_ ? "step" : "slide");
    auto grid = is_cumulate_ ? make_cumulate() : make_sliding();
    if (const Interval usable = grid->usable_times(); usable.start >= usable.end) {
      refuse(
          Phrase("such windows do not fit between the years 1678 and 2262; shorten them, or use {}",
                 opt::kGlobal));
    }
    return grid;
  }

 private:
  void check_part(const Duration& part, std::string_view name) const {
    if (!part.is_positive() || part.is_negative()) {
      refuse(fmt::format("the {} is {}; it must be above zero", name, to_string(part)));
    }
    if (is_in_months(part) && part != Duration{.months = part.months}) {
      refuse(fmt::format("the {} mixes months with shorter units; use one or the other", name));
    }
  }

  std::unique_ptr<const Grid> make_sliding() const {
    const WallStep step = lay(step_);
    const int64_t steps = length_ == step_ || is_wall_step(step_) ? steps_in_length() : 0;
    const bool may_be_exact =
        shape_.zone.is_utc() ? !is_in_months(length_) : !has_calendar_part(length_);
    if (steps == 0 && !may_be_exact) refuse_length_without_steps();
    if (!varies(step_)) return make_exact_sliding_grid(exact(length_), step.nanos, step.origin);
    return make_calendar_sliding_grid(step, shape_.zone, steps, steps == 0 ? exact(length_) : 0);
  }

  std::unique_ptr<const Grid> make_cumulate() const {
    const WallStep length = lay(length_);
    const bool is_in_days_of_months = is_in_months(length_) && !is_in_months(step_);
    if (is_in_days_of_months ? kDay % exact(step_) != 0 : steps_in_length() == 0) {
      refuse(
          is_in_months(length_)
              ? "the step does not divide every such length; use 1mo, 1d or a step that divides 24h"
              : "the step does not divide the length; make the length a multiple of the step");
    }
    if (!varies(length_))
      return make_exact_cumulate_grid(length.nanos, exact(step_), length.origin);
    if (!is_wall_step(step_)) refuse_length_without_steps();

    // The steps count from where the lengths start, whatever their own unit.
    WallStep step = length;
    step.months = step_.months;
    step.nanos = is_in_months(step_) ? 0 : exact(step_);
    return make_calendar_cumulate_grid(length, step, shape_.zone);
  }

  /// True if steps of this duration vary in length. Clocks only jump by whole seconds.
  bool varies(const Duration& step) const {
    return is_in_months(step) ||
           (!shape_.zone.is_utc() && is_wall_step(step) && kSecond % exact(step) != 0);
  }

  /// The number of steps in the length, or zero if that is not a whole number.
  int64_t steps_in_length() const {
    if (is_in_months(length_) != is_in_months(step_)) return 0;
    const int64_t length = is_in_months(length_) ? length_.months : exact(length_);
    const int64_t step = is_in_months(step_) ? step_.months : exact(step_);
    return length % step == 0 ? length / step : 0;
  }

  /// The wall-clock marks at which windows start, one every `step`.
  WallStep lay(const Duration& step) const {
    Duration offset = shape_.offset;
    if (is_in_months(step)) {
      offset.months = 0;
      return {.months = step.months,
              .origin_months = shape_.offset.months,
              .origin = exact_length(offset, opt::kOffset)};
    }
    if (is_in_months(offset)) {
      throw UsageError(At{opt::kOffset.with(to_string(offset))},
                       "months can only shift windows that start every so many months, which {} "
                       "does not; use days",
                       option_);
    }
    WideNanos origin = exact_length(offset, opt::kOffset);
    // 1970-01-01 was a Thursday.
    if (step == Duration{.weeks = step.weeks}) {
      origin -= (shape_.week_start == WeekStart::kMonday ? 3 : 4) * kDay;
    }
    return {.nanos = exact(step), .origin = origin};
  }

  Nanos exact(const Duration& duration) const { return exact_length(duration, option_); }

  [[noreturn]] void refuse_length_without_steps() const {
    if (is_in_months(length_)) {
      refuse(
          fmt::format("{} is no whole number of steps of {}; give the length in days, or slide by "
                      "months that divide it",
                      to_string(length_), to_string(step_)));
    }
    refuse(
        fmt::format("on the clocks of {}, {} is no whole number of steps of {}; write {} for an "
                    "exact length, or use a step that divides both it and 24h",
                    shape_.zone.name(), to_string(length_), to_string(step_),
                    to_string(Duration::exactly(exact(length_)))));
  }

  [[noreturn]] void refuse(const Phrase& why) const { throw UsageError(At{option_}, "{}", why); }

  const WindowShape& shape_;
  Duration length_;
  Duration step_;
  bool is_cumulate_;
  Phrase option_;  ///< The window option as the user would write it, for errors.
};

}  // namespace

bool is_wall_step(const Duration& step) {
  return has_calendar_part(step) ? step.nanos == 0 : kDay % step.nanos == 0;
}

std::unique_ptr<const Grid> make_grid(const WindowShape& shape) {
  if (shape.kind == WindowKind::kSession || shape.kind == WindowKind::kTrailing) {
    throw std::logic_error("sessions and trailing windows have no grid");
  }
  if (shape.kind != WindowKind::kGlobal) return GridMaker(shape).make();
  if (shape.offset != Duration{}) {
    throw UsageError(At{opt::kOffset.with(to_string(shape.offset))},
                     "the {} window has no bounds to shift; leave the offset out", opt::kGlobal);
  }
  return std::make_unique<GlobalGrid>();
}

}  // namespace windrow
