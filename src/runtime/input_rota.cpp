#include "runtime/input_rota.h"

#include <utility>

#include "runtime/saved_run.h"
#include "time/clock.h"

namespace windrow {
namespace {

/// Results depend on this, since it decides which watermark a row meets. It must never change.
constexpr size_t kRowsInTurn = 1024;

/// How often a lane that had nothing is asked again while others keep the run busy.
constexpr Patience kAskAgainAfter{5};

/// While all lanes are quiet, each read pays for a look at this many. Reads are counted, and not
/// timed, so that whether a pause takes effect does not depend on the speed of the machine.
constexpr size_t kLanesPerQuietRead = 64;

/// A finder stands for the lanes that were removed, and has a watermark if any of them could lead.
bool is_in_future_or_rowless(const Lane& lane) {
  if (lane.is_finder) return lane.watermark.value() == kBeforeTime;
  return lane.watermark.is_in_future() || lane.is_removed;
}

}  // namespace

InputRota::InputRota(const Rules& rules, InputSet& inputs, const SavedRun& start)
    : rules_(rules),
      inputs_(inputs),
      has_many_pipes_to_poll_(rules.idle && inputs.count() > 1),
      idleness_(rules.idle) {
  if (!start.idleness.empty()) Loader{start.part(start.idleness)}(idleness_);
  for (size_t index = 0; index < start.lanes.size(); ++index) {
    const SavedLane& saved = start.lanes[index];
    Lane& lane = add_lane(index, saved.place);
    if (!saved.watermark.empty()) Loader{start.part(saved.watermark)}(lane.watermark);
    lane.is_read = lane.has_ended = saved.has_ended;
    if (saved.rows_left_in_turn) {
      current_ = &lane;
      rows_left_in_turn_ = *saved.rows_left_in_turn;
    } else if (!lane.has_ended) {
      waiting_.insert(rank_of(lane));
    }
  }
  for (size_t index = 0; index < start.lanes.size(); ++index) {
    if (lanes_[index].is_finder) add_found_lanes(lanes_[index]);
  }
  if (current_ == nullptr) start_turn(waiting_.begin());
}

Lane& InputRota::add_lane(size_t index, LanePlace place) {
  Lane fresh{index, inputs_.name(index), inputs_.flow(index), {rules_.delay, rules_.max_jump}};
  Lane& lane = index < lanes_.size() ? lanes_[index] = std::move(fresh)
                                     : lanes_.emplace_back(std::move(fresh));
  lane.is_finder = inputs_.is_finder(index);
  lane.keeps_place = rules_.keeps_places;
  lane.place = std::move(place);
  lane.rows_to_skip = std::exchange(lane.place.rows, 0);
  lane.next_line = lane.place.line;
  if (is_polled(lane)) polled_.push_back(&lane);
  has_live_lanes_ |= lane.flow != Flow::kFile;
  return lane;
}

/// A new lane has no watermark yet, so the job's stands still until the lane has caught up.
void InputRota::add_found_lanes(const Lane& finder) {
  for (InputSet::NewInput& found : inputs_.add_found(finder.index)) {
    waiting_.insert(rank_of(add_lane(found.index, {std::move(found.position)})));
    quiet_reads_left_ = 0;
  }
}

void InputRota::remove_ended_lanes(Lane& finder) {
  if (now() < next_removal_) return;
  next_removal_ = now() + std::chrono::seconds(1);
  for (Lane& lane : lanes_) {
    if (!lane.has_ended || lane.is_removed || !inputs_.remove(lane.index)) continue;
    if (lane.watermark.may_lead(false)) finder.watermark.move_to(lane.watermark.value());
    lane.is_removed = true;
    lane.watermark = {rules_.delay, rules_.max_jump};
    std::erase(polled_, &lane);
  }
}

bool InputRota::can_read(const Lane& lane, Moment moment) const {
  // What is read ahead stays in memory while its lane waits, and thousands of lanes may wait.
  const bool is_one_of_many =
      (rules_.takes_turns || is_polled(lane)) && waiting_.size() > rules_.threads;
  if (lane.is_being_read || lane.is_read ||
      lane.pending.size() >= (is_one_of_many ? 2 : 2 * rules_.threads)) {
    return false;
  }
  return !is_polled(lane) || !lane.found_nothing || lane.is_wanted ||
         moment - lane.looked_at >= std::max(kAskAgainAfter, lane.poll_interval);
}

Lane* InputRota::lane_to_read() {
  const Moment moment = polled_.empty() ? Moment() : now();
  const auto find = [&]() -> Lane* {
    if (current_ == nullptr) return nullptr;
    // If an empty read is slow, its lane is due again at once, and must queue with the others.
    const bool is_quiet = is_polled(*current_) && current_->found_nothing;
    if (!is_quiet && can_read(*current_, moment)) return current_;
    for (size_t tried = 0; tried < polled_.size(); ++tried) {
      Lane* lane = polled_[next_polled_++ % polled_.size()];
      if (can_read(*lane, moment)) return lane;
    }
    size_t looked_at = 0;
    for (const auto& [watermark, index] : waiting_) {
      if (looked_at++ == rules_.threads) break;
      // Waiting on another pipe could keep the last thread from the one that matters.
      if (lanes_[index].flow == Flow::kFile && can_read(lanes_[index], moment))
        return &lanes_[index];
    }
    return nullptr;
  };
  Lane* lane = find();
  if (lane != nullptr) {
    lane->is_being_read = true;
    lane->is_wanted = false;
  }
  return lane;
}

Patience InputRota::patience_for(const Lane& lane) const {
  // Without a clock to serve, the wait ends only so that a signal or a failure is noticed.
  return Patience{is_polled(lane) ? 0 : rules_.uses_wall_clock ? 2 : rules_.idle ? 10 : 50};
}

Lane::Pending* InputRota::note(Lane& lane, const Lane::Reading& reading) {
  has_paused_ |= !reading.batch;
  if (reading.batch) idleness_.note_rows(lanes_);
  const bool falls_quiet = lane.flow != Flow::kFile && reading.quiet_at && !lane.quiet_since;
  if (falls_quiet && rules_.delay) not_caught_up_.insert(lane.index);
  const bool was_quiet = can_be_passed_over(lane);
  Lane::Pending* pending = lane.note(reading);
  if (!was_quiet || !can_be_passed_over(lane)) quiet_reads_left_ = 0;
  if (quiet_reads_left_ > 0) --quiet_reads_left_;
  if (lane.is_finder) {
    remove_ended_lanes(lane);
    add_found_lanes(lane);
  }
  return pending;
}

std::optional<Patience> InputRota::pause() const {
  if (polled_.empty() || current_ == nullptr) return std::nullopt;
  return Patience{rules_.uses_wall_clock ? 2 : 10};
}

void InputRota::want_all() {
  quiet_reads_left_ = 0;
  const Moment moment = now();
  for (Lane* lane : polled_) lane->is_wanted |= moment - lane->looked_at >= lane->poll_interval;
}

void InputRota::start_turn(std::set<std::pair<Instant, size_t>>::iterator waiting) {
  current_ =
      waiting == waiting_.end() ? nullptr : &lanes_[waiting_.extract(waiting).value().second];
  rows_left_in_turn_ = kRowsInTurn;
}

void InputRota::end_turn() { waiting_.insert(rank_of(*current_)); }

/// One with a backlog is waited for: the others would only pile up windows that cannot close.
bool InputRota::can_be_passed_over(const Lane& lane) const {
  return is_polled(lane) && lane.has_nothing() && lane.found_nothing &&
         (lane.quiet_since || lane.backlog == 0);
}

/// False if all are quiet.
bool InputRota::pass_over_quiet_lanes() {
  if (!can_be_passed_over(*current_)) return true;
  const auto other = std::ranges::find_if(
      waiting_, [&](const auto& waiting) { return !can_be_passed_over(lanes_[waiting.second]); });
  if (other == waiting_.end()) return false;
  end_turn();
  start_turn(other);
  return true;
}

/// An idle lane may have got rows while the run was held up, and others must not overtake those.
/// The same goes for a file that a finder has yet to see.
bool InputRota::has_asked_idle_lanes_since(Moment moment) {
  const auto is_unasked = [&](const Lane& lane) {
    return lane.looked_at < moment &&
           (lane.is_finder ? lane.has_nothing() : idleness_.is_idle(lane));
  };
  if (last_unasked_ != nullptr && last_unasked_->is_wanted && is_unasked(*last_unasked_))
    return false;
  last_unasked_ = nullptr;
  for (Lane* lane : polled_) {
    if (!is_unasked(*lane)) continue;
    lane->is_wanted = true;
    last_unasked_ = lane;
  }
  return last_unasked_ == nullptr;
}

void InputRota::catch_up_quiet_lanes() {
  for (auto index = not_caught_up_.begin(); index != not_caught_up_.end();) {
    Lane& lane = lanes_[*index];
    if (lane.quiet_since && !lane.pending.empty()) {
      ++index;
      continue;
    }
    index = not_caught_up_.erase(index);
    if (!lane.quiet_since || lane.is_read || lane.is_finder) continue;
    const Instant before = lane.watermark.value();
    lane.watermark.catch_up();
    has_caught_up_ = has_paused_ = true;
    if (waiting_.erase({before, lane.index}) > 0)
      waiting_.emplace(lane.watermark.value(), lane.index);
  }
}

bool InputRota::others_are_in_future(const Lane& lane) const {
  return std::ranges::all_of(
      lanes_, [&](const Lane& other) { return &other == &lane || is_in_future_or_rowless(other); });
}

Instant InputRota::furthest_watermark() const {
  Instant furthest = kBeforeTime;
  const bool all_are_in_future = std::ranges::all_of(lanes_, is_in_future_or_rowless);
  for (const Lane& lane : lanes_) {
    if (lane.watermark.may_lead(all_are_in_future))
      furthest = std::max(furthest, lane.watermark.value());
  }
  return furthest;
}

Instant InputRota::other_watermarks() const {
  if (rules_.idle) return idleness_.least_watermark(lanes_, current_);
  return waiting_.empty() ? kAfterTime : waiting_.begin()->first;
}

std::optional<size_t> InputRota::next_worker() const {
  if (current_ == nullptr || current_->pending.empty()) return std::nullopt;
  return current_->pending.front().batch->worker;
}

std::optional<Portion> InputRota::next() {
  if (current_ == nullptr || quiet_reads_left_ > 0) return std::nullopt;
  catch_up_quiet_lanes();
  if (rows_left_in_turn_ == 0) {
    end_turn();
    start_turn(waiting_.begin());
  }
  if (!pass_over_quiet_lanes()) quiet_reads_left_ = lanes_.size() / kLanesPerQuietRead;
  Lane& lane = *current_;
  while (lane.rows_to_skip > 0 && !lane.pending.empty() && lane.pending.front().is_ready &&
         !lane.pending.front().batch->error) {
    if (lane.pending.front().batch->chunk->follows_gap()) lane.rows_to_skip = 0;
    const size_t rows =
        std::min<uint64_t>(lane.rows_to_skip, lane.pending.front().batch->size() - lane.next_row);
    lane.rows_to_skip -= rows;
    lane.advance(rows);
  }
  if (!lane.pending.empty()) return next_rows();
  if (!lane.is_read) return pass_time();
  return end_lane();
}

Portion InputRota::end_lane() {
  Portion portion{.other_watermarks = other_watermarks()};
  if (waiting_.empty()) {
    for (const Lane& lane : lanes_) {
      portion.greatest_trusted = std::max(portion.greatest_trusted, lane.watermark.greatest_time());
    }
  } else if (has_live_lanes_) {
    portion.other_watermarks =
        std::min({portion.other_watermarks, furthest_watermark(), kAfterTime - 1});
  }
  current_->has_ended = true;
  start_turn(waiting_.begin());
  return portion;
}

std::optional<Portion> InputRota::next_rows() {
  Lane& lane = *current_;
  const auto& [batch, is_ready] = lane.pending.front();
  if (!is_ready || !has_asked_idle_lanes_since(batch->read_at)) return std::nullopt;
  Portion portion{
      &lane,         batch, lane.next_row, batch->size() - lane.next_row, other_watermarks(),
      batch->arrival};
  portion.others_are_in_future = others_are_in_future(lane);
  if (batch->chunk && portion.rows > 0) lane.watermark.set_overlap(batch->chunk->overlap());
  if ((rules_.takes_turns || !polled_.empty()) && !waiting_.empty()) {
    portion.rows = std::min(portion.rows, rows_left_in_turn_);
    rows_left_in_turn_ -= portion.rows;
  }
  lane.advance(portion.rows);
  paused_at_ = kBeforeTime;
  return portion;
}

std::optional<Portion> InputRota::pass_time() {
  if (!std::exchange(has_paused_, false)) return std::nullopt;
  Instant reached = kBeforeTime;
  if (std::exchange(has_caught_up_, false) || rules_.idle) {
    reached = std::min({idleness_.least_watermark(lanes_), furthest_watermark(), kAfterTime - 1});
  }
  const Instant pause_time = idleness_.pause_time(lanes_);
  const bool pause_goes_on = std::exchange(paused_at_, pause_time) != pause_time;
  if (reached <= passed_to_ && !pause_goes_on && !rules_.uses_wall_clock) return std::nullopt;
  passed_to_ = std::max(passed_to_, reached);
  return Portion{.other_watermarks = reached, .arrival = wall_clock(), .pause_time = pause_time};
}

std::vector<SavedLane> InputRota::save_lanes() const {
  std::vector<SavedLane> lanes;
  for (const Lane& lane : lanes_) {
    if (lane.is_removed) continue;
    SavedLane& one = lanes.emplace_back(
        SavedLane{inputs_.identity(lane.index), lane.place, saved(lane.watermark), lane.has_ended});
    one.place.rows += lane.rows_to_skip;
    if (&lane == current_) one.rows_left_in_turn = rows_left_in_turn_;
  }
  return lanes;
}

std::vector<RunStatus::Input> InputRota::status() const {
  std::vector<RunStatus::Input> inputs;
  for (const Lane& lane : lanes_) {
    if (lane.is_finder || lane.is_removed) continue;
    inputs.push_back({lane.name, lane.watermark.value(), lane.backlog, idleness_.is_idle(lane),
                      lane.has_ended, lane.watermark.doubts_latest_row()});
  }
  return inputs;
}

}  // namespace windrow
