#include "exec/input_scheduler.h"

#include <utility>

#include "exec/saved_run.h"
#include "time/clock.h"

namespace windrow {
namespace {

/// Results depend on this, since it decides which watermark a row sees. It must never change.
constexpr size_t kRowsInQuantum = 1024;

/// How often an empty partition is polled while others keep the run busy.
constexpr ReadTimeout kAskAgainAfter{5};

/// While all partitions are quiet, they are scanned at a rate of this many per read. Reads are
/// counted, not timed, so that whether a pause takes effect does not depend on the machine's speed.
constexpr size_t kPartitionsPerQuietRead = 64;

/// A finder stands for the partitions that were removed, and has a watermark if any of them could
/// lead.
bool is_in_future_or_rowless(const InputPartition& partition) {
  if (partition.is_finder) return partition.watermark.value() == kBeforeTime;
  return partition.watermark.is_in_future() || partition.is_removed ||
         partition.rules.is_read_first;
}

}  // namespace

InputScheduler::InputScheduler(const Rules& rules, InputSet& inputs, const SavedRun& start)
    : rules_(rules),
      inputs_(inputs),
      has_many_pipes_to_poll_(rules.may_fall_idle && inputs.count() > 1) {
  if (!start.idleness.empty()) Loader{start.part(start.idleness)}(idleness_);
  for (size_t index = 0; index < start.partitions.size(); ++index) {
    const SavedPartition& saved = start.partitions[index];
    InputPartition& partition = add_partition(index, saved.place);
    if (!saved.watermark.empty()) Loader{start.part(saved.watermark)}(partition.watermark);
    partition.is_read = partition.has_ended = saved.has_ended;
    if (saved.rows_left_in_quantum) {
      current_ = &partition;
      rows_left_in_quantum_ = *saved.rows_left_in_quantum;
    } else if (!partition.has_ended) {
      waiting_.insert(rank_of(partition));
    }
  }
  for (size_t index = 0; index < start.partitions.size(); ++index) {
    if (partitions_[index].is_finder) add_found_partitions(partitions_[index]);
  }
  if (current_ == nullptr) start_quantum(waiting_.begin());
  yield_to_lookup_tables();
}

void InputScheduler::yield_to_lookup_tables() {
  if (waiting_.empty() || waiting_.begin()->is_read_later || current_->rules.is_read_first) return;
  end_quantum();
  start_quantum(waiting_.begin());
}

void InputScheduler::read_again(size_t index) {
  waiting_.insert(rank_of(add_partition(index, {})));
  quiet_reads_left_ = 0;
  yield_to_lookup_tables();
}

InputPartition& InputScheduler::add_partition(size_t index, PartitionPlace place) {
  InputPartition fresh{index, inputs_.name(index), inputs_.flow(index), rules_.of_input(index)};
  InputPartition& partition = index < partitions_.size()
                                  ? partitions_[index] = std::move(fresh)
                                  : partitions_.emplace_back(std::move(fresh));
  partition.is_finder = inputs_.is_finder(index);
  partition.keeps_place = rules_.keeps_places;
  partition.place = std::move(place);
  partition.rows_to_skip = std::exchange(partition.place.rows, 0);
  partition.next_line = partition.place.line;
  if (is_polled(partition)) polled_.push_back(&partition);
  has_live_partitions_ |= partition.flow != Flow::kFile;
  return partition;
}

/// A new partition has no watermark yet, so the job's stands still until the partition has caught
/// up.
void InputScheduler::add_found_partitions(const InputPartition& finder) {
  for (InputSet::NewInput& found : inputs_.add_found(finder.index)) {
    waiting_.insert(rank_of(add_partition(found.index, {std::move(found.position)})));
    quiet_reads_left_ = 0;
  }
}

void InputScheduler::remove_ended_partitions(InputPartition& finder) {
  if (now() < next_removal_) return;
  next_removal_ = now() + std::chrono::seconds(1);
  for (InputPartition& partition : partitions_) {
    if (!partition.has_ended || partition.is_removed || !inputs_.remove(partition.index)) continue;
    if (partition.watermark.may_lead(false)) finder.watermark.move_to(partition.watermark.value());
    partition.is_removed = true;
    partition.watermark = {partition.rules.delay, partition.rules.max_jump};
    std::erase(polled_, &partition);
  }
}

bool InputScheduler::can_read(const InputPartition& partition, Moment moment) const {
  // What is read ahead stays in memory while its partition waits, and thousands of partitions may
  // wait.
  const bool is_one_of_many =
      (rules_.takes_turns || is_polled(partition)) && waiting_.size() > rules_.threads;
  if (partition.is_being_read || partition.is_read ||
      partition.pending.size() >= (is_one_of_many ? 2 : rules_.threads + 2)) {
    return false;
  }
  return !is_polled(partition) || !partition.found_nothing || partition.is_wanted ||
         moment - partition.looked_at >= std::max(kAskAgainAfter, partition.poll_interval);
}

InputPartition* InputScheduler::partition_to_read() {
  const Moment moment = polled_.empty() ? Moment() : now();
  const auto find = [&]() -> InputPartition* {
    if (current_ == nullptr) return nullptr;
    // After a slow empty read a partition is due again at once, so it must queue with the others.
    const bool is_quiet = is_polled(*current_) && current_->found_nothing;
    if (!is_quiet && can_read(*current_, moment)) return current_;
    for (size_t tried = 0; tried < polled_.size(); ++tried) {
      InputPartition* partition = polled_[next_polled_++ % polled_.size()];
      if (can_read(*partition, moment)) return partition;
    }
    size_t looked_at = 0;
    for (const auto& [watermark, is_read_later, index] : waiting_) {
      if (looked_at++ == rules_.threads) break;
      // Only files are read ahead: blocking on another pipe could starve the current one of
      // threads.
      if (partitions_[index].flow == Flow::kFile && can_read(partitions_[index], moment))
        return &partitions_[index];
    }
    return nullptr;
  };
  InputPartition* partition = find();
  if (partition != nullptr) {
    partition->is_being_read = true;
    partition->is_wanted = false;
  }
  return partition;
}

ReadTimeout InputScheduler::timeout_for(const InputPartition& partition) const {
  // If no clock needs serving, the timeout exists only so that a signal or a failure is noticed.
  return ReadTimeout{is_polled(partition)     ? 0
                     : rules_.uses_wall_clock ? 2
                     : rules_.may_fall_idle   ? 10
                                              : 50};
}

InputPartition::Pending* InputScheduler::note(InputPartition& partition,
                                              const InputPartition::Reading& reading) {
  has_paused_ |= !reading.batch;
  if (reading.batch && rules_.may_fall_idle) idleness_.note_rows(partitions_);
  const bool falls_quiet =
      partition.flow != Flow::kFile && reading.quiet_at && !partition.quiet_since;
  if (falls_quiet && partition.rules.delay) not_caught_up_.insert(partition.index);
  const bool was_quiet = can_be_passed_over(partition);
  InputPartition::Pending* pending = partition.note(reading);
  if (!was_quiet || !can_be_passed_over(partition)) quiet_reads_left_ = 0;
  if (quiet_reads_left_ > 0) --quiet_reads_left_;
  if (partition.is_finder) {
    remove_ended_partitions(partition);
    add_found_partitions(partition);
  }
  return pending;
}

std::optional<ReadTimeout> InputScheduler::pause() const {
  if (polled_.empty() || current_ == nullptr) return std::nullopt;
  return ReadTimeout{rules_.uses_wall_clock ? 2 : 10};
}

void InputScheduler::want_all() {
  quiet_reads_left_ = 0;
  const Moment moment = now();
  for (InputPartition* partition : polled_)
    partition->is_wanted |= moment - partition->looked_at >= partition->poll_interval;
}

void InputScheduler::start_quantum(std::set<Rank>::iterator waiting) {
  current_ =
      waiting == waiting_.end() ? nullptr : &partitions_[waiting_.extract(waiting).value().index];
  rows_left_in_quantum_ = kRowsInQuantum;
}

void InputScheduler::end_quantum() { waiting_.insert(rank_of(*current_)); }

/// A partition with a backlog is not skipped: the others would only pile up windows that cannot
/// close.
bool InputScheduler::can_be_passed_over(const InputPartition& partition) const {
  return is_polled(partition) && !partition.rules.is_read_first && partition.has_nothing() &&
         partition.found_nothing && (partition.quiet_since || partition.backlog == 0);
}

/// Moves on from the current partition if it is quiet. Returns false if all partitions are quiet.
bool InputScheduler::pass_over_quiet_partitions() {
  if (!can_be_passed_over(*current_)) return true;
  const auto other = std::ranges::find_if(waiting_, [&](const auto& waiting) {
    return !can_be_passed_over(partitions_[waiting.index]);
  });
  if (other == waiting_.end()) return false;
  end_quantum();
  start_quantum(other);
  return true;
}

/// An idle partition may have received rows while the run was stalled, and other rows must not
/// overtake them. The same goes for a file that a finder has not yet seen.
bool InputScheduler::has_asked_idle_partitions_since(Moment moment) {
  const auto is_unasked = [&](const InputPartition& partition) {
    return partition.looked_at < moment &&
           (partition.is_finder ? partition.has_nothing() : Idleness::is_idle(partition));
  };
  if (last_unasked_ != nullptr && last_unasked_->is_wanted && is_unasked(*last_unasked_))
    return false;
  last_unasked_ = nullptr;
  for (InputPartition* partition : polled_) {
    if (!is_unasked(*partition)) continue;
    partition->is_wanted = true;
    last_unasked_ = partition;
  }
  return last_unasked_ == nullptr;
}

void InputScheduler::catch_up_quiet_partitions() {
  for (auto index = not_caught_up_.begin(); index != not_caught_up_.end();) {
    InputPartition& partition = partitions_[*index];
    if (partition.quiet_since && !partition.pending.empty()) {
      ++index;
      continue;
    }
    index = not_caught_up_.erase(index);
    if (!partition.quiet_since || partition.is_read || partition.is_finder) continue;
    const Rank before = rank_of(partition);
    partition.watermark.catch_up();
    has_caught_up_ = has_paused_ = true;
    if (waiting_.erase(before) > 0) waiting_.insert(rank_of(partition));
  }
}

bool InputScheduler::others_are_in_future(const InputPartition& partition) const {
  return std::ranges::all_of(partitions_, [&](const InputPartition& other) {
    return &other == &partition || is_in_future_or_rowless(other);
  });
}

Instant InputScheduler::furthest_watermark() const {
  Instant furthest = kBeforeTime;
  const bool all_are_in_future = std::ranges::all_of(partitions_, is_in_future_or_rowless);
  for (const InputPartition& partition : partitions_) {
    if (partition.watermark.may_lead(all_are_in_future) && !partition.rules.is_read_first)
      furthest = std::max(furthest, partition.watermark.value());
  }
  return furthest;
}

Instant InputScheduler::other_watermarks() const {
  if (rules_.may_fall_idle) return idleness_.least_watermark(partitions_, current_);
  return waiting_.empty() ? kAfterTime : waiting_.begin()->watermark;
}

std::optional<size_t> InputScheduler::next_worker() const {
  if (current_ == nullptr || current_->pending.empty()) return std::nullopt;
  return current_->pending.front().batch->worker;
}

std::optional<RowRange> InputScheduler::next() {
  if (current_ == nullptr || quiet_reads_left_ > 0) return std::nullopt;
  catch_up_quiet_partitions();
  if (rows_left_in_quantum_ == 0) {
    end_quantum();
    start_quantum(waiting_.begin());
  }
  if (!pass_over_quiet_partitions())
    quiet_reads_left_ = partitions_.size() / kPartitionsPerQuietRead;
  InputPartition& partition = *current_;
  while (partition.rows_to_skip > 0 && !partition.pending.empty() &&
         partition.pending.front().is_ready && !partition.pending.front().batch->error) {
    if (partition.pending.front().batch->chunk->follows_gap()) partition.rows_to_skip = 0;
    const size_t rows = std::min<uint64_t>(
        partition.rows_to_skip, partition.pending.front().batch->size() - partition.next_row);
    partition.rows_to_skip -= rows;
    partition.advance(rows);
  }
  if (!partition.pending.empty()) return next_rows();
  if (!partition.is_read) return pass_time();
  return end_partition();
}

RowRange InputScheduler::end_partition() {
  RowRange range{.other_watermarks = other_watermarks()};
  if (waiting_.empty()) {
    for (const InputPartition& partition : partitions_) {
      range.greatest_trusted =
          std::max(range.greatest_trusted, partition.watermark.greatest_time());
    }
  } else if (has_live_partitions_) {
    range.other_watermarks =
        std::min({range.other_watermarks, furthest_watermark(), kAfterTime - 1});
  }
  current_->has_ended = true;
  start_quantum(waiting_.begin());
  return range;
}

std::optional<RowRange> InputScheduler::next_rows() {
  InputPartition& partition = *current_;
  const auto& [batch, is_ready] = partition.pending.front();
  if (!is_ready || !has_asked_idle_partitions_since(batch->read_at)) return std::nullopt;
  RowRange range{&partition,         batch,
                 partition.next_row, batch->size() - partition.next_row,
                 other_watermarks(), batch->arrival};
  range.others_are_in_future = others_are_in_future(partition);
  if (batch->chunk && range.rows > 0) partition.watermark.set_overlap(batch->chunk->overlap());
  if ((rules_.takes_turns || !polled_.empty()) && !waiting_.empty() &&
      !partition.rules.is_read_first) {
    range.rows = std::min(range.rows, rows_left_in_quantum_);
    rows_left_in_quantum_ -= range.rows;
  }
  partition.advance(range.rows);
  paused_at_ = kBeforeTime;
  return range;
}

std::optional<RowRange> InputScheduler::pass_time() {
  if (!std::exchange(has_paused_, false)) return std::nullopt;
  Instant reached = kBeforeTime;
  if (std::exchange(has_caught_up_, false) || rules_.may_fall_idle) {
    reached =
        std::min({idleness_.least_watermark(partitions_), furthest_watermark(), kAfterTime - 1});
  }
  const Instant pause_time = idleness_.pause_time(partitions_);
  const bool pause_goes_on = std::exchange(paused_at_, pause_time) != pause_time;
  if (reached <= passed_to_ && !pause_goes_on && !rules_.uses_wall_clock) return std::nullopt;
  passed_to_ = std::max(passed_to_, reached);
  return RowRange{.other_watermarks = reached, .arrival = wall_clock(), .pause_time = pause_time};
}

std::vector<SavedPartition> InputScheduler::save_partitions() const {
  std::vector<SavedPartition> partitions;
  for (const InputPartition& partition : partitions_) {
    if (partition.is_removed) continue;
    if (partition.rules.is_reloaded) {
      partitions.push_back({inputs_.identity(partition.index)});
      continue;
    }
    SavedPartition& one =
        partitions.emplace_back(SavedPartition{inputs_.identity(partition.index), partition.place,
                                               saved(partition.watermark), partition.has_ended});
    one.place.rows += partition.rows_to_skip;
    one.name = partition.name;
    one.line_noun = partition.line_noun;
    if (&partition == current_) one.rows_left_in_quantum = rows_left_in_quantum_;
  }
  return partitions;
}

std::vector<RunStatus::Input> InputScheduler::status() const {
  std::vector<RunStatus::Input> inputs;
  for (const InputPartition& partition : partitions_) {
    if (partition.is_finder || partition.is_removed) continue;
    inputs.push_back({partition.name, partition.watermark.value(), partition.backlog,
                      Idleness::is_idle(partition), partition.has_ended,
                      partition.watermark.doubts_latest_row()});
  }
  return inputs;
}

}  // namespace windrow
