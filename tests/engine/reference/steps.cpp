#include "engine/reference/steps.h"

#include <algorithm>
#include <list>
#include <span>

#include "engine/reference/lets.h"

namespace windrow::reference {
namespace {

constexpr int kRowsPerTurn = 1024;
constexpr int kRowsToTrustAJump = 100;

struct Input {
  size_t index;
  std::span<const Row> unread;
  Instant watermark = kBeforeTime;
  std::optional<Instant> greatest_trusted;
  int rows_far_ahead = 0;         ///< In a row.
  std::optional<Interval> quiet;  ///< The time for which it is known to have had nothing.
};

class Reading {
 public:
  Reading(const Scenario& scenario, Sights& sights) : scenario_(scenario), sights_(sights) {
    for (const std::vector<Row>& rows : scenario.inputs) {
      unfinished_.push_back({unfinished_.size(), rows});
    }
  }

  std::vector<Step> read_all() {
    for (const Arrival& arrival : scenario_.arrivals) take(arrival);
    while (!unfinished_.empty()) {
      take_turn(std::ranges::min_element(unfinished_, {}, &Input::watermark));
    }
    now_.covered.end = std::max(greatest_trusted_, now_.watermark);
    now_.watermark = kAfterTime;
    step(Step::Kind::kTimeMoves);
    return steps_;
  }

 private:
  void take(const Arrival& arrival) {
    const auto input = std::ranges::find(unfinished_, arrival.input, &Input::index);
    switch (arrival.kind) {
      case Arrival::Kind::kRows:
        input->quiet.reset();
        pause_began_at_.reset();
        for (const Row& row : input->unread.first(arrival.rows)) read(*input, row);
        input->unread = input->unread.subspan(arrival.rows);
        break;
      case Arrival::Kind::kNothing:
        input->quiet = {input->quiet ? input->quiet->start : arrival.at, arrival.at};
        break;
      case Arrival::Kind::kEnd: finish(input); break;
    }
    if (!unfinished_.empty()) move_watermark();
  }

  void finish(std::list<Input>::iterator input) {
    foremost_finished_ = std::max(foremost_finished_, input->watermark);
    unfinished_.erase(input);
  }

  void take_turn(std::list<Input>::iterator input) {
    for (int count = 0; count < kRowsPerTurn; ++count) {
      if (input->unread.empty()) {
        finish(input);
        if (!unfinished_.empty()) move_watermark();
        return;
      }
      read(*input, input->unread.front());
      input->unread = input->unread.subspan(1);
    }
    if (unfinished_.size() > 1) sights_.insert("input waits its turn");
  }

  void read(Input& input, const Row& row) {
    const bool overflows = lets_overflow(row, scenario_);
    if (overflows) sights_.insert("let overflows");
    if (row.flaw != Row::Flaw::kNone || overflows || !(row.time || row.watermark || row.clock)) {
      step(Step::Kind::kBadRow, &row);
      return;
    }
    if (row.clock) move_clock(*row.clock);
    if (row.time || scenario_.processing_time) {
      note_time(input, row.time.value_or(now_.clock));
      step(Step::Kind::kEvent, &row);
    } else {
      step(Step::Kind::kMarker, &row);
    }
    if (row.watermark) input.watermark = std::max(input.watermark, *row.watermark);
    move_watermark();
  }

  void note_time(Input& input, Instant time) {
    const bool is_first = now_.covered.start == kAfterTime;
    if (is_first || !scenario_.has_watermark()) {
      now_.covered.start = std::min(now_.covered.start, time);
    }
    if (!trusts(input, time)) return;
    input.greatest_trusted = std::max(input.greatest_trusted.value_or(time), time);
    greatest_trusted_ = std::max(greatest_trusted_, time);
    if (scenario_.delay) input.watermark = *input.greatest_trusted - *scenario_.delay;
  }

  bool trusts(Input& input, Instant time) {
    if (scenario_.max_jump && input.greatest_trusted &&
        time > *input.greatest_trusted + *scenario_.max_jump) {
      if (++input.rows_far_ahead < kRowsToTrustAJump) {
        sights_.insert("row not trusted");
        return false;
      }
      sights_.insert("jump trusted");
    }
    input.rows_far_ahead = 0;
    return true;
  }

  void move_clock(Instant clock) {
    if (clock <= now_.clock) return;
    now_.clock = clock;
    step(Step::Kind::kTimeMoves);
  }

  bool is_idle(const Input& input) const {
    return scenario_.idle && input.quiet &&
           input.quiet->end - input.quiet->start >= *scenario_.idle;
  }

  /// Where the inputs put the watermark.
  Instant watermark_of_inputs() {
    Instant least = kAfterTime;
    for (const Input& input : unfinished_) {
      if (!is_idle(input)) least = std::min(least, input.watermark);
    }
    if (least == kAfterTime) return watermark_in_pause();
    const auto is_passed = [&](const Input& input) { return input.watermark < least; };
    if (std::ranges::any_of(unfinished_, is_passed)) sights_.insert("idle input passed");
    return least;
  }

  /// While all inputs are idle, the watermark goes on from the foremost by the time that passes.
  Instant watermark_in_pause() {
    Instant foremost = std::max(foremost_finished_, now_.watermark);
    Interval all_idle{0, kAfterTime};
    for (const Input& input : unfinished_) {
      foremost = std::max(foremost, input.watermark);
      all_idle = {std::max(all_idle.start, input.quiet->start + *scenario_.idle),
                  std::min(all_idle.end, input.quiet->end)};
    }
    if (foremost == kBeforeTime) return kBeforeTime;
    sights_.insert("all inputs idle");
    if (!pause_began_at_ || all_idle_from_ != all_idle.start) pause_began_at_ = foremost;
    all_idle_from_ = all_idle.start;
    return std::max(foremost, *pause_began_at_ + all_idle.end - all_idle.start);
  }

  void move_watermark() {
    const Instant reached = scenario_.processing_time ? now_.clock : watermark_of_inputs();
    if (reached <= now_.watermark) return;
    now_.watermark = reached;
    step(Step::Kind::kTimeMoves);
  }

  void step(Step::Kind kind, const Row* row = nullptr) { steps_.push_back({kind, now_, row}); }

  const Scenario& scenario_;
  Sights& sights_;
  std::list<Input> unfinished_;
  Instant greatest_trusted_ = kBeforeTime;
  Instant foremost_finished_ = kBeforeTime;  ///< The greatest watermark of an input that ended.
  std::optional<Instant> pause_began_at_;    ///< The watermark when all inputs became idle.
  Nanos all_idle_from_ = 0;
  Moment now_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> steps_of(const Scenario& scenario, Sights& sights) {
  return Reading(scenario, sights).read_all();
}

}  // namespace windrow::reference
