#include "engine/random_scenario.h"

#include "engine/dice.h"
#include "engine/random_rows.h"
#include "engine/reference/aggregates.h"

namespace windrow {
namespace {

struct ClockChange {
  const char* zone;
  Instant at;
};

constexpr ClockChange kClockChanges[] = {
    {"America/New_York", 1'710'054'000 * kSecond},     // 02:00 becomes 03:00.
    {"America/New_York", 1'730'613'600 * kSecond},     // 02:00 becomes 01:00.
    {"America/Havana", 1'710'046'800 * kSecond},       // Midnight is skipped.
    {"America/Havana", 1'604'206'800 * kSecond},       // A month's first midnight is repeated.
    {"America/Asuncion", 1'696'132'800 * kSecond},     // A month's first midnight is skipped.
    {"Europe/Berlin", 1'729'990'800 * kSecond},        // 03:00 becomes 02:00.
    {"Asia/Kathmandu", 504'901'800 * kSecond},         // A year's first 15 minutes are skipped.
    {"Australia/Lord_Howe", 1'712'415'600 * kSecond},  // Back by half an hour.
    {"Pacific/Apia", 1'325'239'200 * kSecond},         // A whole day is skipped.
};

/// Lengths are a few ticks each, so that times often fall exactly on a bound.
class Generator {
 public:
  Generator(const Recipe& recipe, uint64_t seed) : recipe_(recipe), dice_(seed) {}

  Scenario generate() {
    const WindowKind kind = scenario_.windows.shape.kind = dice_.pick(recipe_.kinds);
    const bool has_steps =
        kind == WindowKind::kFixed || kind == WindowKind::kSliding || kind == WindowKind::kCumulate;
    scenario_.is_json = recipe_.typed_keys || dice_.one_in(3);
    if (recipe_.in_months) {
      choose_shape_in_months();
    } else if (recipe_.in_zone ||
               (has_steps && !recipe_.wrong_clocks && !recipe_.tick && dice_.one_in(5))) {
      choose_wall_clock_shape();
    } else {
      choose_shape();
    }
    scenario_.windows.closed_right = recipe_.closes_right;
    if (recipe_.triggers) choose_panes();
    choose_watermark();
    if (recipe_.wrong_clocks) scenario_.max_jump = 50 * kYear;
    choose_row_options();
    choose_result_options();
    scenario_.inputs = random_inputs(scenario_, recipe_, scale_, dice_);
    if (recipe_.idles) choose_arrivals();
    return scenario_;
  }

 private:
  Nanos ticks(int64_t least, int64_t most) { return dice_.between(least, most) * scale_.tick; }
  Duration duration(int64_t least, int64_t most) { return Duration::exactly(ticks(least, most)); }

  void choose_shape() {
    scenario_.time_unit = dice_.one_in(3) ? 1 : kSecond;
    scale_ = {.tick = recipe_.tick.value_or(scenario_.time_unit)};
    if (!recipe_.wrong_clocks && dice_.one_in(4))
      scale_.centre = dice_.pick({-1, 1}) * (1'700'000'000 * kSecond);

    WindowShape& shape = scenario_.windows.shape;
    if (shape.kind == WindowKind::kGlobal) return;
    shape.length = duration(1, dice_.pick({4, 12, 30}));
    if (shape.kind == WindowKind::kTrailing) return;
    if (shape.kind == WindowKind::kSession) {
      shape.length = duration(1, 8);
      shape.merge_touching = dice_.one_in(3);
      scenario_.windows.gap_from_rows = dice_.one_in(3);
      if (recipe_.caps) shape.max_length = duration(1, 20);
      return;
    }
    if (shape.kind != WindowKind::kFixed) shape.slide = duration(1, 8);
    if (shape.kind == WindowKind::kCumulate) {
      shape.length.nanos = shape.slide.nanos * dice_.between(1, 6);
    }
    if (dice_.one_in(2)) shape.offset = duration(-20, 20);
  }

  /// Puts the rows on both sides of a clock change.
  void choose_zone(Nanos tick) {
    const ClockChange change = dice_.pick(kClockChanges);
    scale_ = {.tick = tick, .centre = change.at, .straddles_centre = true};
    scenario_.windows.shape.zone = Zone::named(change.zone, "zone");
  }

  void choose_wall_clock_shape() {
    WindowShape& shape = scenario_.windows.shape;
    // Five hours do not divide a day, so such steps ignore the wall clock.
    const Nanos step =
        dice_.pick({30 * kMinute, kHour, kHour, 2 * kHour, 5 * kHour, 6 * kHour, kDay, 2 * kDay});
    const auto steps = [&](int64_t count) {
      return step < kDay ? Duration::exactly(count * step) : Duration{.days = count * step / kDay};
    };
    choose_zone(step < kDay ? step / 4 : step / 8);
    shape.length = steps(1);
    if (shape.kind != WindowKind::kFixed) {
      shape.slide = steps(1);
      shape.length = steps(dice_.between(1, 4));
    }
    if (shape.kind == WindowKind::kSliding && dice_.one_in(4)) {
      shape.length = Duration::exactly(step * dice_.between(0, 2) + step / 2);
    }
    if (dice_.one_in(3)) shape.offset = duration(-3, 3);
  }

  void choose_shape_in_months() {
    WindowShape& shape = scenario_.windows.shape;
    const bool is_weeks = dice_.one_in(4);
    const int64_t step = is_weeks ? dice_.between(1, 3) : dice_.pick({1, 1, 2, 3, 12});
    const auto steps = [&](int64_t count) {
      return is_weeks ? Duration{.weeks = count * step} : Duration{.months = count * step};
    };
    choose_zone(step * (is_weeks ? 1 : 3) * kDay);
    if (dice_.one_in(3)) shape.zone = Zone();
    if (is_weeks && dice_.one_in(2)) shape.week_start = WeekStart::kSunday;
    shape.length = steps(1);
    if (shape.kind != WindowKind::kFixed) {
      shape.slide = steps(1);
      shape.length = steps(dice_.between(1, 3));
    }
    if (shape.kind == WindowKind::kCumulate && step == 1 && dice_.one_in(2)) {
      shape.slide = {.days = 1};
      shape.length = steps(1);
    }
    if (dice_.one_in(3)) shape.offset = Duration::exactly(dice_.between(-30, 30) * kHour);
    if (!is_weeks && dice_.one_in(4)) shape.offset = {.months = dice_.between(-4, 4)};
  }

  void choose_panes() {
    WindowRules& rules = scenario_.windows;
    if (!dice_.one_in(8)) rules.trigger = random_trigger(static_cast<int>(dice_.between(0, 3)));
    if (rules.trigger && recipe_.only_late_panes) {
      rules.trigger = {Trigger::Kind::kWatermark, 0, {{Trigger::Kind::kNever}, *rules.trigger}};
    }
    if (!rules.trigger || !dice_.one_in(4)) rules.allowed_lateness = ticks(0, dice_.pick({5, 40}));
    rules.panes =
        dice_.pick({PaneMode::kAccumulating, PaneMode::kDiscarding, PaneMode::kRetracting});
    scenario_.has_clock_field = rules.trigger && rules.trigger->has(Trigger::Kind::kAfter);
  }

  Trigger random_trigger(int depth) {
    using enum Trigger::Kind;
    if (depth == 0) {
      const Trigger::Kind kind = dice_.pick({kWatermark, kCount, kCount, kAfter, kEvery, kNever});
      if (kind == kCount) return {kind, dice_.between(1, 4)};
      return {kind, kind == kAfter || kind == kEvery ? ticks(1, 8) : 0};
    }
    Trigger trigger{dice_.pick({kWatermark, kWatermark, kAny, kAll, kSequence, kRepeat, kUntil})};
    int64_t children = trigger.kind == kWatermark ? dice_.between(1, 2) : dice_.between(2, 3);
    if (trigger.kind == kRepeat) children = 1;
    if (trigger.kind == kUntil) children = 2;
    while (std::ssize(trigger.children) < children) {
      trigger.children.push_back(random_trigger(static_cast<int>(dice_.between(0, depth - 1))));
    }
    return trigger;
  }

  void choose_watermark() {
    if (recipe_.processing_time) {
      scenario_.processing_time = scenario_.has_clock_field = true;
    } else if (recipe_.jumps || recipe_.idles || dice_.one_in(2)) {
      scenario_.delay = ticks(0, dice_.pick({0, 4, 20}));
      if (recipe_.jumps || dice_.one_in(5)) {
        scenario_.max_jump = ticks(4, 20);
      } else if (scale_.tick > kSecond && !dice_.one_in(8)) {
        scenario_.max_jump = Job::kMaxJumpOff;  // The default would trust hardly any of these rows.
      }
    } else {
      scenario_.has_watermark_field = !dice_.one_in(3);
    }
  }

  /// Cuts the inputs into bursts of rows, with pauses in which every input finds nothing.
  void choose_arrivals() {
    using enum Arrival::Kind;
    scenario_.idle = ticks(1, 6);
    std::vector<size_t> unfinished;
    std::vector<int64_t> rows_left;
    for (const std::vector<Row>& rows : scenario_.inputs) {
      unfinished.push_back(rows_left.size());
      rows_left.push_back(std::ssize(rows));
    }
    std::vector<Arrival>& arrivals = scenario_.arrivals;
    for (Nanos now = 0; !unfinished.empty();) {
      const size_t input = dice_.pick(unfinished);
      const int64_t rows = std::min(rows_left[input], dice_.between(1, 12));
      rows_left[input] -= rows;
      arrivals.push_back({rows > 0 ? kRows : kEnd, input, static_cast<size_t>(rows)});
      if (rows == 0) std::erase(unfinished, input);
      for (int64_t looks = dice_.pick({0, 2, 2, 3}); looks > 0; --looks) {
        now += ticks(0, dice_.pick({3, 12, 40}));
        for (const size_t quiet : unfinished) arrivals.push_back({kNothing, quiet, 0, now});
      }
    }
  }

  void choose_row_options() {
    const bool needs_keys = recipe_.many_keys || recipe_.ranks || recipe_.typed_keys;
    scenario_.key_parts = dice_.between(needs_keys ? 1 : 0, 2);
    scenario_.has_lets = recipe_.lets || (!recipe_.overflows && dice_.one_in(10));
    if (recipe_.overflows) scenario_.skips_bad_rows = !dice_.one_in(4);
    scenario_.filters = dice_.one_in(4);
    scenario_.dedupes = recipe_.dedupes || dice_.one_in(8);
    if (recipe_.stops) scenario_.fails_on_late_rows = scenario_.skips_bad_rows = dice_.one_in(2);
  }

  /// The reference computes only these exactly enough for integers near their limits.
  void choose_exact_aggregates() {
    scenario_.aggregates = {"n", "total"};
    for (const char* name : {"average", "low", "high", "closing", "unique", "highest"}) {
      if (dice_.one_in(2)) scenario_.aggregates.emplace_back(name);
    }
  }

  void choose_result_options() {
    if (recipe_.overflows) return choose_exact_aggregates();
    if (dice_.one_in(3)) {
      scenario_.partial = dice_.one_in(3) ? Job::Partial::kDrop : Job::Partial::kMark;
    }
    scenario_.assigns = recipe_.assigns;
    if (recipe_.assigns) return;

    scenario_.windows.fill = recipe_.fills;
    if (recipe_.fills && dice_.one_in(2)) scenario_.windows.fill_for = ticks(1, 25);
    if (dice_.one_in(recipe_.ranks ? 3 : 8)) scenario_.least_count = dice_.between(1, 3);
    if (recipe_.ranks) {
      scenario_.top = {static_cast<size_t>(dice_.between(1, 3)), dice_.pick({"n", "high"}),
                       dice_.one_in(2)};
    }

    const int rarity = dice_.pick({3, 6, 20});
    for (const reference::Aggregate& aggregate : reference::all_aggregates()) {
      // From this one on, they are used only where a recipe names them.
      if (aggregate.name == "spread") break;
      const bool is_needed =
          aggregate.name == "n" || (scenario_.top && scenario_.top->column == aggregate.name);
      if (is_needed || dice_.one_in(aggregate.name == "total" ? 2 : rarity)) {
        scenario_.aggregates.push_back(aggregate.name);
      }
    }
    if (!recipe_.series.empty()) choose_series();
  }

  void choose_series() {
    const std::string needed = dice_.pick(recipe_.series);
    for (const std::string& name : recipe_.series) {
      if (name == needed || dice_.one_in(2)) scenario_.aggregates.push_back(name);
    }
    if (!reference::aggregate_named(needed).of && dice_.one_in(3))
      scenario_.windows.stale_after = ticks(1, 15);
  }

  const Recipe& recipe_;
  Dice dice_;
  TickScale scale_;
  Scenario scenario_;
};

}  // namespace

Scenario random_scenario(const Recipe& recipe, uint64_t seed) {
  return Generator(recipe, seed).generate();
}

}  // namespace windrow
