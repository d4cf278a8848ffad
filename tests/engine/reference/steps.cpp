#include "engine/reference/steps.h"

#include <algorithm>
#include <list>
#include <span>

namespace windrow::reference {
namespace {

constexpr int kRowsPerTurn = 1024;
constexpr int kRowsToTrustAJump = 100;

struct Input {
  std::span<const Row> unread;
  Instant watermark = kBeforeTime;
  std::optional<Instant> greatest_trusted;
  int rows_far_ahead = 0;  ///< In a row.
};

class Reading {
 public:
  Reading(const Scenario& scenario, Sights& sights) : scenario_(scenario), sights_(sights) {
    for (const std::vector<Row>& rows : scenario.inputs) unfinished_.push_back({.unread = rows});
  }

  std::vector<Step> read_all() {
    while (!unfinished_.empty()) {
      take_turn(std::ranges::min_element(unfinished_, {}, &Input::watermark));
    }
    now_.covered.end = std::max(greatest_trusted_, now_.watermark);
    now_.watermark = kAfterTime;
    step(Step::Kind::kTimeMoves);
    return steps_;
  }

 private:
  void take_turn(std::list<Input>::iterator input) {
    for (int count = 0; count < kRowsPerTurn; ++count) {
      if (input->unread.empty()) {
        unfinished_.erase(input);
        if (!unfinished_.empty()) move_watermark();
        return;
      }
      read(*input, input->unread.front());
      input->unread = input->unread.subspan(1);
    }
    if (unfinished_.size() > 1) sights_.insert("input waits its turn");
  }

  void read(Input& input, const Row& row) {
    if (row.flaw != Row::Flaw::kNone || !(row.time || row.watermark || row.clock)) {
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

  void move_watermark() {
    const Instant least = std::ranges::min_element(unfinished_, {}, &Input::watermark)->watermark;
    const Instant reached = scenario_.processing_time ? now_.clock : least;
    if (reached <= now_.watermark) return;
    now_.watermark = reached;
    step(Step::Kind::kTimeMoves);
  }

  void step(Step::Kind kind, const Row* row = nullptr) { steps_.push_back({kind, now_, row}); }

  const Scenario& scenario_;
  Sights& sights_;
  std::list<Input> unfinished_;
  Instant greatest_trusted_ = kBeforeTime;
  Moment now_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> steps_of(const Scenario& scenario, Sights& sights) {
  return Reading(scenario, sights).read_all();
}

}  // namespace windrow::reference
