#pragma once

#include <deque>

#include "exec/batch.h"
#include "exec/input_watermark.h"

namespace windrow {

/// How far one input has been consumed: a position, and a number of rows beyond it.
struct PartitionPlace {
  std::string position;
  std::optional<uint64_t> line;  ///< The line at `position`, unless that is the input's start.
  uint64_t rows = 0;

  static void fields(auto& self, auto& archive) { archive(self.position, self.line, self.rows); }
};

/// What the nodes of a source say about each of its inputs.
struct SourceRules {
  std::optional<Nanos> delay;
  std::optional<Nanos> max_jump;
  std::optional<Nanos> idle;
  bool is_read_first = false;
  /// True for a lookup file beside live input. Each run reads it whole, and again when it changes.
  bool is_reloaded = false;
};

/// One input during a run.
struct InputPartition {
  struct Pending {
    std::shared_ptr<Batch> batch;
    bool is_ready = false;
  };

  /// The outcome of one read.
  struct Reading {
    std::shared_ptr<Batch> batch;  ///< Null if neither rows nor an error came.
    Moment began;
    bool has_ended = false;
    std::optional<Moment> quiet_at;
    std::optional<uint64_t> backlog;
    ReadTimeout poll_interval{0};
    std::optional<std::string> line_noun;  ///< Set if this read opened the input.
  };

  /// Reads a chunk. Only the thread that set `is_being_read` may call it. An error is kept in the
  /// batch until that is sequenced. With `drains`, the input ends once it holds nothing that would
  /// be lost.
  Reading read(InputSet& inputs, ReadTimeout timeout, bool drains);
  /// Records the outcome of a read. Returns the pending entry of its batch, or null if it has none.
  Pending* note(const Reading& reading);

  /// Consumes `rows` rows of the first pending batch.
  void advance(size_t rows);

  bool has_nothing() const { return pending.empty() && !is_read; }

  size_t index;
  std::string name;
  Flow flow;
  SourceRules rules;
  InputWatermark watermark{rules.delay, rules.max_jump};
  /// A finder discovers inputs. It has no rows and does not hold the watermark back. Its
  /// `watermark` is that of the partitions that were removed.
  bool is_finder = false;
  bool is_removed = false;  ///< True if it has ended, and a new input may take its place.

  // The next members belong to the thread that reads the partition.
  std::unique_ptr<Source> source;
  bool is_being_read = false;
  bool is_read = false;
  std::string line_noun;

  // What the last read found.
  Moment looked_at;
  bool found_nothing = false;
  bool is_wanted = true;  ///< True if it should be read again, although the last read was empty.
  ReadTimeout poll_interval{0};
  std::optional<uint64_t> backlog;
  std::optional<Moment> quiet_since;  ///< No row was waiting from this until `quiet_until`.
  Moment quiet_until;

  std::deque<Pending> pending;
  size_t next_row = 0;  ///< An index into the first pending batch.
  std::optional<uint64_t> next_line;
  bool has_ended = false;  ///< True once all its rows and its end have been sequenced.

  // The members below are used only with checkpoints.
  bool keeps_place = false;
  PartitionPlace place;
  uint64_t rows_to_skip = 0;  ///< Rows after `place` that an earlier run has already processed.
};

/// The next rows of the stream, all from one batch. With no batch, only time advances.
struct RowRange {
  InputPartition* partition = nullptr;
  std::shared_ptr<Batch> batch;
  size_t begin = 0;
  size_t rows = 0;
  /// The limit that the other inputs put on the watermark. With no batch, the watermark moves to
  /// it.
  Instant other_watermarks = kBeforeTime;
  Instant arrival = kBeforeTime;  ///< The wall-clock time of arrival.

  /// With no batch, how far the wall clock has moved time on while all inputs are idle.
  Instant pause_time = kBeforeTime;
  /// True if every other input is live and has trusted times in the future, or there is none.
  bool others_are_in_future = true;
  /// The greatest trusted time of any input. Set in the last range.
  Instant greatest_trusted = kBeforeTime;

  bool has_batch = false;  ///< True if there was a batch, which a scan has passed on.

  /// The wall clock that the rows' times are judged by, if the input is live.
  std::optional<Instant> live_clock() const {
    return partition->flow == Flow::kFile ? std::nullopt : std::optional(arrival);
  }
  bool is_last() const { return !batch && !has_batch && other_watermarks == kAfterTime; }
};

/// Formats a place as in `events.csv, line 12`.
std::string place_of(const InputPartition& partition, uint64_t line);

/// Throws the batch's read error, with its place, if it has one.
void throw_if_unread(const RowRange& range);

/// Does `task`, and keeps its error in the batch.
template <class Task>
void keep_error(Batch& batch, Task task) {
  try {
    task();
  } catch (const Error&) {
    batch.error = std::current_exception();
  }
}

}  // namespace windrow
