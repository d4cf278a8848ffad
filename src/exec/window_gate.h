#pragma once

#include "exec/deduper.h"
#include "exec/micro_batch.h"
#include "exec/report_log.h"

namespace windrow {

/// Sees a window node's rows in order, before they are split by key. It decides which are late,
/// duplicates or too far away to fill up to, counts them, and records the span of time that they
/// cover.
class WindowGate {
 public:
  /// All arguments must outlive the gate. `budget` may be null.
  WindowGate(const Plan& plan, const WindowNode& node, const Windowing& windowing, StreamTime& time,
             RowCounters& counters, const Notify& notify, MemoryBudget* budget);

  /// Call these before and after the rows of each micro-batch.
  void begin(MicroBatch& micro_batch, const Packet& packet = {});
  void end(MicroBatch& micro_batch);

  /// Fills in a micro-batch from a packet whose marks move time. If a row stops the run, this
  /// throws, and the micro-batch holds what came before it.
  void take(const Packet& packet, MicroBatch& micro_batch);

  // The methods below are for a caller that advances time row by row.

  /// True if an event that is not behind the watermark needs no further checks.
  bool has_plain_rows() const;
  /// Stands in for `admit` on the batch's rows from `begin` up to `end`, but counts none. No time
  /// among them is above `bound`.
  void note_plain_rows(const Batch& batch, size_t begin, size_t end, Instant bound);

  bool fills() const { return node_.windows.fill; }
  /// Says why a row is bad if its time, or the watermark that it brings, would fill more windows
  /// per key than the limit. Such a row changes no state. `arrival` is set for a stream.
  std::optional<Phrase> why_too_far_to_fill(const Batch& batch, size_t row, Instant time,
                                            Instant reached, std::optional<Instant> arrival);
  /// Counts an event, and changes its fate unless it joins a window.
  void admit(Batch& batch, size_t row);
  /// Notes the time of the timeline's row `at`, whether or not that is filtered.
  void note_time(Instant time, size_t at, Coverage& coverage);
  /// Undoes `note_time` for a first row that turned out to be wrong.
  void forget_time(Instant time);
  void note_watermark(Instant reached);

  /// The memory that deduplication uses.
  size_t bytes() const { return deduper_.bytes(); }

  std::string save(RecordStore* store);
  void load(SavedBytes bytes, RecordStore* store);

 private:
  size_t take_plain_rows(const Packet& packet, size_t first, Step last, MicroBatch& micro_batch);
  void take_row(const Packet& packet, size_t row, MicroBatch& micro_batch);
  void find_greatest_times(const MicroBatch& micro_batch) const;
  Instant expiry_of_id(Instant time, Nanos gap);
  WindowIndex window_at(Instant time) const;
  void note_filled(Instant time);
  uint64_t windows_to_fill(WindowIndex from, WindowIndex to) const;
  void skip_to_present(const Batch& batch, size_t row, Instant arrival);

  const WindowNode& node_;
  const Windowing& windowing_;
  const uint64_t results_per_row_;
  const bool has_watermark_;
  const bool has_clocks_;
  StreamTime& time_;
  RowCounters& counters_;
  const Notify& notify_;
  Deduper deduper_;
  std::array<std::pair<Interval, Instant>, 2> recent_expiries_{};

  uint64_t rows_so_far_ = 0;
  Instant covered_from_ = kAfterTime;
  Instant covered_to_ = kBeforeTime;  ///< This is the greatest time of a row that `take` has seen.
  Instant greatest_event_ = kBeforeTime;
  /// The first and the last window so far.
  std::optional<std::pair<WindowIndex, WindowIndex>> filled_;
  Interval unfilled_{};  ///< See Steps::unfilled.
};

/// `watermark`, held back by `lag` until the input ends. A lag of kAfterTime holds it back wholly.
inline Instant held_back(Instant watermark, Nanos lag) {
  if (watermark == kAfterTime || watermark == kBeforeTime) return watermark;
  return lag == kAfterTime ? kBeforeTime : std::min(shift(watermark, -lag), kAfterTime - 1);
}

}  // namespace windrow
