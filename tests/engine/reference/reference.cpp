#include "engine/reference/reference.h"

#include <map>
#include <utility>

#include "engine/reference/aggregates.h"
#include "engine/reference/lets.h"
#include "engine/reference/results.h"
#include "engine/reference/series.h"
#include "engine/reference/windows.h"

namespace windrow::reference {
namespace {

/// A window's start, end and key.
using Place = std::tuple<Instant, Instant, Key>;

class Run {
 public:
  Run(const Scenario& scenario, Outcome& outcome)
      : scenario_(scenario),
        outcome_(outcome),
        stats_(outcome.stats),
        bounds_(scenario.windows, outcome.sights),
        series_(scenario, bounds_, outcome.sights) {
    const WindowShape& shape = scenario.windows.shape;
    windows_ = shape.kind == WindowKind::kTrailing || shape.max_length
                   ? make_ordered_windows(shape, bounds_, outcome.sights)
                   : make_triggered_windows(scenario.windows, bounds_, outcome.sights);
  }

  /// Returns the step's panes.
  std::vector<Pane> take(const Step& step) {
    const Moment before = std::exchange(now_, step.now);
    switch (step.kind) {
      case Step::Kind::kTimeMoves:
        return series_.complete(without_repeats(windows_->move_time(before, now_)), now_);
      case Step::Kind::kPause: return without_repeats(windows_->pause(now_, step.pause_time));
      case Step::Kind::kEvent:
        return add({step.row->time.value_or(now_.clock), stats_.read(), step.row,
                    value_of(*step.row, scenario_)});
      case Step::Kind::kMarker: count(stats_.markers, "marker"); break;
      case Step::Kind::kDroppedWithoutTime:
        count(stats_.filtered, "filtered row without a time");
        break;
      case Step::Kind::kBadRow:
        count(stats_.rejected, "bad row");
        outcome_.bad_rows.push_back(step.row);
        outcome_.rejects.push_back(step.row->label);
        break;
    }
    return {};
  }

 private:
  /// A window without pane columns gives a result only if its rows differ from those of its last
  /// one. Under `--top` the rows of all keys count, since they decide the ranks together.
  std::vector<Pane> without_repeats(std::vector<Pane> panes) {
    const WindowRules& rules = scenario_.windows;
    if (!scenario_.idle || rules.trigger || rules.allowed_lateness) return panes;
    auto given = given_;
    std::erase_if(panes, [&](const Pane& pane) {
      const Place place{pane.bounds.start, pane.bounds.end, scenario_.top ? Key() : pane.key};
      const int64_t rows = scenario_.top ? rows_within(pane.bounds) : std::ssize(pane.events);
      given[place] = rows;
      if (!given_.contains(place)) return false;
      outcome_.sights.insert(given_[place] == rows ? "not fired again" : "fired again");
      return given_[place] == rows;
    });
    given_ = std::move(given);
    return panes;
  }

  int64_t rows_within(Interval window) const {
    const WindowRules& rules = scenario_.windows;
    const Nanos closed_end =
        rules.shape.kind == WindowKind::kTrailing || rules.closed_right ? 1 : 0;
    return std::ranges::count_if(used_times_,
                                 [&](Instant time) { return window.contains(time - closed_end); });
  }

  std::vector<Pane> add(const Event& event) {
    const Row& row = *event.row;
    std::vector<Interval> windows = bounds_.opened_by(event);
    const bool is_out_of_order = reads_previous_rows(scenario_) && event.time < now_.watermark;
    const size_t missed = std::erase_if(windows, [&](Interval window) {
      return is_out_of_order || windows_->misses(event, window, now_);
    });

    if (!scenario_.keeps(row)) {
      count(stats_.filtered, "filtered row");
    } else if (is_duplicate(row)) {
      count(stats_.filtered, "duplicate");
    } else if (windows.empty() && missed == 0 && !is_out_of_order) {
      series_.add(key_of(row, scenario_), event);
      count(stats_.unassigned, "unassigned row");
    } else if (windows.empty()) {
      count(stats_.late, "late row");
      outcome_.late_rows.push_back({&row, false});
    } else {
      ++stats_.used;
      if (missed > 0) {
        count(stats_.partly_late, "partly late row");
        outcome_.late_rows.push_back({&row, true});
      }
      remember_id(row, windows);
      used_times_.push_back(event.time);
      series_.add(key_of(row, scenario_), event);
      return windows_->add(key_of(row, scenario_), event, windows, now_);
    }
    return {};
  }

  bool is_duplicate(const Row& row) const {
    return row.id && id_expiries_.contains(*row.id) && now_.watermark < id_expiries_.at(*row.id);
  }

  void remember_id(const Row& row, const std::vector<Interval>& windows) {
    if (!scenario_.dedupes || !row.id) return;
    if (id_expiries_.contains(*row.id)) outcome_.sights.insert("id forgotten");
    // A row is also in the trailing windows of the rows that come after it.
    const WindowShape& shape = scenario_.windows.shape;
    const Interval last = std::ranges::max(windows, {}, &Interval::end);
    id_expiries_[*row.id] =
        shape.kind == WindowKind::kTrailing ? last.end + shape.length.nanos : bounds_.expiry(last);
  }

  void count(uint64_t& counter, std::string_view sight) {
    ++counter;
    outcome_.sights.insert(sight);
  }

  const Scenario& scenario_;
  Outcome& outcome_;
  Stats& stats_;
  Bounds bounds_;
  Series series_;
  std::unique_ptr<Windows> windows_;
  std::map<int64_t, Instant> id_expiries_;
  Moment now_;
  std::vector<Instant> used_times_;
  std::map<Place, int64_t> given_;  ///< How many rows each window had at its last result.
};

}  // namespace

Outcome run(const Scenario& scenario) {
  Sights sights;
  Outcome outcome = run(scenario, steps_of(scenario, sights));
  outcome.sights.merge(sights);
  return outcome;
}

Outcome run(const Scenario& scenario, const std::vector<Step>& steps) {
  Outcome outcome{.results = {.columns = result_columns(scenario)}};
  Run run(scenario, outcome);
  for (const Step& step : steps) {
    uint64_t bad = 0;
    for (std::vector<Cell>& row : results_of(run.take(step), scenario, bad, outcome.sights)) {
      outcome.results.rows.push_back(std::move(row));
      outcome.result_steps.push_back(&step - steps.data());
    }
    if (bad == 0) continue;
    outcome.stats.bad_results += bad;
    outcome.rejects.insert(outcome.rejects.end(), bad, std::string(kBadResult));
    outcome.stops_at_bad_result |= !scenario.skips_bad_rows && outcome.bad_rows.empty() &&
                                   (!scenario.fails_on_late_rows || outcome.late_rows.empty());
    if (scenario.skips_bad_rows && !outcome.bad_rows.empty())
      outcome.sights.insert("bad result after a bad row");
  }
  outcome.stats.results = outcome.results.rows.size();
  return outcome;
}

}  // namespace windrow::reference
