#include "exec/result_starts.h"

#include "exec/window_gate.h"

namespace windrow {

void ResultStarts::note(const MicroBatch& micro_batch) {
  if (!micro_batch.batch || windowing_.rules().shape.kind != WindowKind::kSession) return;
  const HeapMeter meter(bytes_);
  const Batch& batch = *micro_batch.batch;
  for (size_t at = 0; at < micro_batch.batch_rows(); ++at) {
    const size_t row = micro_batch.begin + at;
    if (batch.fates[row] != Fate::kEvent) continue;
    const size_t place = micro_batch.places.empty() ? at : micro_batch.places[at];
    add(batch.keys.hashes[row], windowing_.own_session(batch.times[row], windowing_.length()),
        held_back(micro_batch.timeline->watermarks[place], windowing_.allowed_lateness()));
  }
}

void ResultStarts::add(uint32_t hash, Interval bounds, Instant closed_by) {
  auto& open = open_[hash];
  if (!open.empty()) {
    auto& [start, newest] = *open.back();
    if (start <= bounds.start && std::max(bounds.start, closed_by) < newest.end) {
      newest.end = std::max(newest.end, bounds.end);
      return;
    }
  }
  const auto is_gone = [&](ByStart::iterator session) {
    const Interval own{session->first, session->second.end};
    if (own.end <= closed_by) return true;
    if (own.end <= bounds.start || bounds.end <= own.start) return false;
    bounds = {std::min(bounds.start, own.start), std::max(bounds.end, own.end)};
    sessions_.erase(session);
    return true;
  };
  open.erase(std::remove_if(open.begin(), open.end(), is_gone), open.end());
  const auto added = sessions_.emplace(bounds.start, Session{bounds.end, hash});
  open.insert(std::ranges::find_if(open, [&](auto one) { return one->first > bounds.start; }),
              added);
}

Instant ResultStarts::earliest_session(Instant closed_by) {
  const HeapMeter meter(bytes_);
  for (auto first = sessions_.begin(); first != sessions_.end(); first = sessions_.erase(first)) {
    if (first->second.end > closed_by) return first->first;
    const auto found = open_.find(first->second.hash);
    if (found == open_.end()) continue;
    auto& open = found->second;
    open.erase(std::remove(open.begin(), open.end(), first), open.end());
    if (open.empty()) open_.erase(found);
  }
  return kAfterTime;
}

Instant ResultStarts::earliest(Instant watermark) {
  const Instant closed_by =
      held_back(watermark, shift(windowing_.allowed_lateness(), windowing_.longest_wait()));
  if (closed_by == kBeforeTime || closed_by == kAfterTime) return closed_by;
  if (!windowing_.has_grid()) {
    if (windowing_.rules().gap_from_rows) return kBeforeTime;
    // A row that is behind the watermark by less than the gap may still open a session.
    return std::min(earliest_session(closed_by), shift(closed_by, -windowing_.length() - 1));
  }
  const Grid& grid = windowing_.grid();
  if (closed_by < grid.usable_times().start) return kBeforeTime;
  const Instant time = std::min(closed_by, grid.usable_times().end - 1);
  if (!known_during_.contains(time)) {
    const Slice slice = grid.slice_at(time);
    known_during_ = slice.during;
    known_ = windowing_.shown(grid.window(slice.first)).start;
  }
  return known_;
}

void ResultStarts::save(Saver& saver) const {
  saver(sessions_.size());
  for (const auto& [start, session] : sessions_) saver(start, session.end, session.hash);
}

void ResultStarts::load(Loader& loader) {
  const HeapMeter meter(bytes_);
  for (size_t left = loader.next_count(); left > 0; --left) {
    const auto start = loader.next<Instant>();
    Session session{};
    loader(session.end, session.hash);
    open_[session.hash].push_back(sessions_.emplace(start, session));
  }
}

}  // namespace windrow
