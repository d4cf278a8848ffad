#include "runtime/input_rota.h"

#include <utility>

namespace windrow {
namespace {

/// Results depend on this, since it decides which watermark a row meets. It must never change.
constexpr size_t kRowsInTurn = 1024;

}  // namespace

InputRota::InputRota(const Job& job, const Inputs& inputs, size_t threads)
    : takes_turns_(job.delay || job.watermark_field),
      threads_(threads),
      rows_left_in_turn_(kRowsInTurn) {
  for (size_t index = 0; index < inputs.count(); ++index) {
    lanes_.push_back({index, inputs.name(index), inputs.is_live(index), {job.delay, job.max_jump}});
    if (index > 0) waiting_.emplace(kBeforeTime, index);
  }
  current_ = &lanes_.at(0);
}

bool InputRota::can_read(const Lane& lane) const {
  // What is read ahead stays in memory while its lane waits, and thousands of lanes may wait.
  const size_t depth = takes_turns_ && waiting_.size() > threads_ ? 2 : 2 * threads_;
  return !lane.is_being_read && !lane.is_read && lane.pending.size() < depth;
}

Lane* InputRota::lane_to_read() {
  if (current_ == nullptr) return nullptr;
  if (can_read(*current_)) return current_;
  size_t looked_at = 0;
  for (const auto& [watermark, index] : waiting_) {
    if (looked_at++ == threads_) break;
    // Waiting on another pipe could keep the last thread from the one that matters.
    if (!lanes_[index].is_live && can_read(lanes_[index])) return &lanes_[index];
  }
  return nullptr;
}

std::optional<Portion> InputRota::next() {
  if (current_ == nullptr) return std::nullopt;
  const auto start_turn = [&] {
    current_ =
        waiting_.empty() ? nullptr : &lanes_[waiting_.extract(waiting_.begin()).value().second];
    rows_left_in_turn_ = kRowsInTurn;
  };
  if (rows_left_in_turn_ == 0) {
    waiting_.emplace(current_->watermark.value(), current_->index);
    start_turn();
  }
  Lane& lane = *current_;
  Portion portion{.lane = &lane,
                  .other_watermarks = waiting_.empty() ? kAfterTime : waiting_.begin()->first};
  if (lane.pending.empty()) {
    if (!lane.is_read) return std::nullopt;
    start_turn();
    return portion;
  }
  if (!lane.pending.front().is_ready) return std::nullopt;

  portion.batch = lane.pending.front().batch;
  Batch& batch = *portion.batch;
  if (lane.next_row == 0) {
    batch.first_line = lane.next_line;
    if (batch.chunk && !batch.error) lane.next_line += batch.chunk->line_count();
  }
  portion.begin = lane.next_row;
  portion.rows = batch.size() - lane.next_row;
  if (takes_turns_ && !waiting_.empty()) {
    portion.rows = std::min(portion.rows, rows_left_in_turn_);
    rows_left_in_turn_ -= portion.rows;
  }
  lane.next_row += portion.rows;
  if (lane.next_row == batch.size()) {
    lane.pending.pop_front();
    lane.next_row = 0;
  }
  return portion;
}

}  // namespace windrow
