#include "exec/window_gate.h"

#include <numeric>

#include "base/option_ids.h"
#include "base/text.h"
#include "time/time_writer.h"

namespace windrow {

WindowGate::WindowGate(const Plan& plan, const WindowNode& node, const Windowing& windowing,
                       StreamTime& time, RowCounters& counters, const Notify& notify,
                       MemoryBudget* budget)
    : node_(node),
      windowing_(windowing),
      results_per_row_(plan.rules.limits.results_per_row),
      has_watermark_(plan.has_watermark()),
      has_clocks_(plan.triggers_use_clock()),
      time_(time),
      counters_(counters),
      notify_(notify),
      deduper_(node.dedupe_by ? budget : nullptr) {}

bool WindowGate::has_plain_rows() const {
  return !node_.dedupe_by && !fills() && node_.partial == WindowNode::Partial::kKeep &&
         !windowing_.may_have_holes();
}

/// A global window's results have the greatest event's time. For other windows a bound will do.
void WindowGate::note_plain_rows(const Batch& batch, size_t begin, size_t end, Instant bound) {
  if (node_.windows.shape.kind == WindowKind::kGlobal) {
    bound = kBeforeTime;
    for (size_t row = begin; row < end; ++row)
      bound = std::max(bound, batch.fates[row] == Fate::kEvent ? batch.times[row] : kBeforeTime);
  }
  greatest_event_ = std::max(greatest_event_, bound);
}

void WindowGate::begin(MicroBatch& micro_batch, const Packet& packet) {
  if (node_.dedupe_by && packet.rows > 0)
    deduper_.begin(packet.batch->dedupe_keys, packet.begin, packet.rows);
  micro_batch.first_number = rows_so_far_;
  micro_batch.greatest_time = greatest_event_;
  micro_batch.timeline->coverage.start = covered_from_;
}

/// At this point `micro_batch.greatest_time` still has its value from the start of the micro-batch.
void WindowGate::find_greatest_times(const MicroBatch& micro_batch) const {
  Timeline& timeline = *micro_batch.timeline;
  // Without a trigger, the window fires only after all rows.
  if (micro_batch.batch && !node_.windows.trigger && time_.watermark != kAfterTime) return;
  Buffer<Instant>& greatest = timeline.greatest_times;
  greatest.assign(timeline.rows, micro_batch.greatest_time);
  for (size_t i = 0; micro_batch.batch && i < micro_batch.batch_rows(); ++i) {
    if (micro_batch.batch->fates[micro_batch.begin + i] != Fate::kEvent) continue;
    Instant& own = greatest[micro_batch.places.empty() ? i : micro_batch.places[i]];
    own = std::max(own, micro_batch.batch->times[micro_batch.begin + i]);
  }
  std::partial_sum(greatest.begin(), greatest.end(), greatest.begin(), std::ranges::max);
}

void WindowGate::end(MicroBatch& micro_batch) {
  Timeline& timeline = *micro_batch.timeline;
  if (node_.dedupe_by) deduper_.end(time_.watermark);
  if (micro_batch.batch) rows_so_far_ += timeline.rows;
  if (node_.windows.shape.kind == WindowKind::kGlobal) find_greatest_times(micro_batch);
  micro_batch.greatest_time = greatest_event_;
  micro_batch.unfilled = unfilled_;
}

void WindowGate::take(const Packet& packet, MicroBatch& micro_batch) {
  Timeline& timeline = *micro_batch.timeline;
  timeline.part = packet.without_marks();
  timeline.part.pause_time = kBeforeTime;
  timeline.watermarks.reserve(packet.rows + packet.marks.size() + 1);
  timeline.watermarks.push_back(time_.watermark);
  timeline.steps.reserve(packet.rows + packet.marks.size());
  micro_batch.places.reserve(packet.rows);
  const auto add_row = [&](Step step) {
    timeline.watermarks.push_back(time_.watermark);
    if (has_clocks_) timeline.clocks.push_back(time_.clock);
    timeline.steps.push_back(step);
    ++timeline.rows;
  };
  size_t row = packet.begin;
  const auto take_rows_until = [&](Step last) {
    while (row < packet.end_row() && packet.step_at(row) <= last) {
      const size_t first = std::exchange(row, take_plain_rows(packet, row, last, micro_batch));
      if (row > first) continue;
      take_row(packet, row, micro_batch);
      micro_batch.places.push_back(timeline.rows);
      add_row(packet.step_at(row++));
    }
  };
  for (const Mark& mark : packet.marks) {
    take_rows_until(mark.step);
    const Instant before = time_.watermark;
    time_.watermark = std::max(before, held_back(mark.watermark, node_.postponement));
    time_.clock = std::max(time_.clock, mark.clock);
    if (time_.watermark == kAfterTime && before != kAfterTime) {
      timeline.coverage.end = std::max(covered_to_, before);
      timeline.coverage.end_step = step_of(timeline.rows, Phase::kClockMoves);
    }
    add_row(mark.step);
  }
  take_rows_until(kEndOfRound);
}

/// The fast path of `take_row`, for a long run of events that need no checks and whose steps are at
/// most `last`. Returns the row where it stopped.
size_t WindowGate::take_plain_rows(const Packet& packet, size_t first, Step last,
                                   MicroBatch& micro_batch) {
  constexpr size_t kShortestRun = 4;
  const Batch& batch = *packet.batch;
  if (first + kShortestRun > packet.end_row() || batch.steps.empty() ||
      batch.steps[first + kShortestRun - 1] > last || has_clocks_ || !has_plain_rows()) {
    return first;
  }
  const Instant watermark = time_.watermark;
  Instant greatest = kBeforeTime;
  size_t end = first;
  for (const size_t end_row = packet.end_row();
       end < end_row && batch.steps[end] <= last && batch.fates[end] == Fate::kEvent &&
       batch.times[end] >= watermark;
       ++end) {
    greatest = std::max(greatest, batch.times[end]);
  }
  Timeline& timeline = *micro_batch.timeline;
  const size_t count = end - first;
  timeline.watermarks.insert(timeline.watermarks.end(), count, watermark);
  timeline.steps.insert(timeline.steps.end(), batch.steps.data() + first, batch.steps.data() + end);
  micro_batch.places.resize(micro_batch.places.size() + count);
  std::iota(micro_batch.places.end() - static_cast<ptrdiff_t>(count), micro_batch.places.end(),
            timeline.rows);
  timeline.rows += count;
  counters_.stats.used += count;
  greatest_event_ = std::max(greatest_event_, greatest);
  covered_to_ = std::max(covered_to_, greatest);
  return end;
}

void WindowGate::take_row(const Packet& packet, size_t row, MicroBatch& micro_batch) {
  Batch& batch = *packet.batch;
  const Instant time = batch.times[row];
  counters_.set_step(packet.step_at(row));
  if (batch.fates[row] != Fate::kEvent) return counters_.count_other(batch, row);
  if (const auto why = fills() ? why_too_far_to_fill(batch, row, time, kBeforeTime, std::nullopt)
                               : std::nullopt) {
    batch.fates[row] = Fate::kBad;
    return counters_.count_bad(batch, row, *why);
  }
  admit(batch, row);
  covered_to_ = std::max(covered_to_, time);
  note_time(time, micro_batch.timeline->rows, micro_batch.timeline->coverage);
}

void WindowGate::admit(Batch& batch, size_t row) {
  const Instant watermark = time_.watermark;
  const Instant time = batch.times[row];
  const Nanos gap = batch.gaps.empty() ? windowing_.length() : batch.gaps[row];
  if (node_.dedupe_by && deduper_.has_seen(row, watermark)) {
    batch.fates[row] = Fate::kFiltered;
    return counters_.count_other(batch, row);
  }
  const Admission admission = time >= watermark && !windowing_.may_have_holes()
                                  ? Admission::kOnTime
                                  : windowing_.admit(time, gap, watermark);
  if (admission == Admission::kLate || admission == Admission::kUnassigned) {
    // A row between windows is still the previous row of the next one.
    if (admission == Admission::kLate || windowing_.rules().reads_previous_rows.empty())
      batch.fates[row] = Fate::kLeftOut;
  } else {
    if (fills()) note_filled(time);
    if (node_.dedupe_by) deduper_.remember(row, expiry_of_id(time, gap));
    greatest_event_ = std::max(greatest_event_, time);
  }
  if (admission == Admission::kOnTime) {
    ++counters_.stats.used;
    return;
  }
  counters_.count_admitted(
      admission, [&] { return counters_.site_of(batch, row); }, time, watermark,
      node_.windows.shape.zone);
}

Instant WindowGate::expiry_of_id(Instant time, Nanos gap) {
  if (!has_watermark_) return kAfterTime;
  if (!windowing_.has_grid()) return windowing_.last_expiry(time, gap);
  // All times of a slice have one expiry, and most rows are in the last two slices.
  for (const auto& [during, expiry] : recent_expiries_) {
    if (during.contains(time)) return expiry;
  }
  recent_expiries_ = {{{windowing_.grid().slice_at(time).during, windowing_.last_expiry(time, gap)},
                       recent_expiries_[0]}};
  return recent_expiries_[0].second;
}

void WindowGate::note_time(Instant time, size_t at, Coverage& coverage) {
  if (covered_from_ == kAfterTime || (!has_watermark_ && time < covered_from_)) {
    covered_from_ = time;
    coverage.lowered.push_back({step_of(at, Phase::kRowIsAdded), time});
  }
}

void WindowGate::forget_time(Instant time) {
  if (covered_from_ == time) covered_from_ = kAfterTime;
}

void WindowGate::note_watermark(Instant reached) {
  if (filled_) note_filled(reached);
}

WindowIndex WindowGate::window_at(Instant time) const {
  const Grid& grid = windowing_.grid();
  const Interval usable = grid.usable_times();
  return grid.slice_at(std::clamp(time, usable.start, usable.end - 1)).last;
}

void WindowGate::note_filled(Instant time) {
  const WindowIndex window = window_at(time);
  const auto [first, last] = filled_.value_or(std::pair(window, window));
  filled_ = {std::min(first, window), std::max(last, window)};
}

/// How many windows filling adds to a key between two windows.
uint64_t WindowGate::windows_to_fill(WindowIndex from, WindowIndex to) const {
  const uint64_t between = static_cast<uint64_t>(std::max(from, to)) - from;
  if (!node_.windows.fill_for) return between;
  const Instant start = windowing_.grid().usable_times().start;
  return std::min(between, static_cast<uint64_t>(window_at(shift(start, *node_.windows.fill_for))) -
                               window_at(start));
}

/// A live row near the present is trusted, however old the rows before it were. Rejecting it would
/// reject every later row too, so a gap that is too long to fill is left unfilled instead.
void WindowGate::skip_to_present(const Batch& batch, size_t row, Instant arrival) {
  constexpr Nanos kNearPresent = 15 * kMinute;
  const Instant time = batch.times[row];
  if (time < shift(arrival, -kNearPresent) || time > shift(arrival, kNearPresent)) return;
  const WindowIndex window = window_at(time);
  if (windows_to_fill(filled_->second, window) <= results_per_row_) return;
  const Grid& grid = windowing_.grid();
  unfilled_ = {grid.window(filled_->second + 1).start, grid.window(window).start};
  filled_->second = window;
  const Zone& zone = node_.windows.shape.zone;
  notify_(
      Phrase("{}: the empty windows from {} to {} are not filled, since they are more than {}; "
             "each key is filled again from its next row",
             counters_.site_of(batch, row).place, format_time(unfilled_.start, zone),
             format_time(unfilled_.end, zone), opt::kMaxResultsPerRow));
}

std::optional<Phrase> WindowGate::why_too_far_to_fill(const Batch& batch, size_t row, Instant time,
                                                      Instant reached,
                                                      std::optional<Instant> arrival) {
  const Fate fate = batch.fates[row];
  if (filled_ && arrival && fate <= Fate::kFiltered) skip_to_present(batch, row, *arrival);
  const bool joins =
      fate == Fate::kEvent &&
      (time >= time_.watermark ||
       windowing_.admit(time, windowing_.length(), time_.watermark) != Admission::kLate);
  // A live input's first row can be checked only against the wall clock.
  if (!filled_ && (!joins || !arrival)) return std::nullopt;
  const auto [first, last] =
      filled_ ? *filled_ : std::pair(window_at(kBeforeTime), window_at(*arrival));
  const auto why_not = [&, from = first, to = last](Instant far) -> std::optional<Phrase> {
    const WindowIndex window = window_at(far);
    const uint64_t added = std::max(windows_to_fill(window, from), windows_to_fill(to, window));
    if (added <= results_per_row_) return std::nullopt;
    return Phrase(
        "to reach {}, {} would add {} for each key, and the limit is {}; correct the time, bound "
        "the filling with {}, or raise {}",
        format_time(far, node_.windows.shape.zone), opt::kFill, count_of(added, "window"),
        count_of(results_per_row_, "result"), opt::kFillFor, opt::kMaxResultsPerRow);
  };
  if (auto why = joins ? why_not(time) : std::nullopt) return why;
  return window_at(reached) > last ? why_not(reached) : std::nullopt;
}

std::string WindowGate::save(RecordStore* store) {
  Saver saver;
  saver(time_.watermark, time_.clock, rows_so_far_, covered_from_, covered_to_, greatest_event_,
        filled_);
  deduper_.save(saver, store);
  saver(unfilled_.start, unfilled_.end);
  return saver.take();
}

void WindowGate::load(SavedBytes bytes, RecordStore* store) {
  Loader loader(bytes);
  loader(time_.watermark, time_.clock, rows_so_far_, covered_from_, covered_to_, greatest_event_,
         filled_);
  if (loader.format() < 2) covered_to_ = std::max(covered_to_, greatest_event_);
  deduper_.load(loader, store);
  if (loader.format() >= 2) loader(unfilled_.start, unfilled_.end);
}

}  // namespace windrow
