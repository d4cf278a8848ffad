#pragma once

#include "compute/window/key_table.h"
#include "compute/window/radix_heap.h"
#include "exec/join/pairs.h"
#include "exec/join/rows_by_time.h"
#include "plan/nodes.h"

namespace windrow {

/// The rows that a join keeps, by key and time. It takes rows and watermarks in order, and lists
/// the pairs that may be results. A row meets the other side's rows when it arrives, except that
/// the left row of an ASOF join waits until no closer right row can come.
///
/// A join with no times is one whose rows all have the time 0, and whose watermarks move only when
/// an input ends.
class JoinState {
 public:
  /// Some rows of one batch, ready to be added one by one.
  struct Arrivals {
    const Batch* batch = nullptr;
    /// True if the other side has ended, so that these rows need not be stored.
    bool is_probe = false;
    // These two are indexed by the batch's rows. A row whose key can match nothing has kNoId.
    Buffer<KeyId> keys;
    Buffer<StoredRow> stored;
  };

  /// `columns` are the columns of each side's batches that are stored.
  JoinState(const JoinNode& node, const std::array<std::vector<size_t>, 2>& columns);

  /// The side's watermark, less its postponement.
  Instant watermark(size_t side) const { return sides_[side].watermark; }
  bool is_late(size_t side, Instant time) const {
    return is_timed_ && time < sides_[side].watermark && !sides_[side].is_reloaded;
  }

  /// Looks up the keys of the packet's events, and stores them. Each must be added or skipped.
  void receive(size_t side, const Packet& packet, Arrivals& rows, ReportLog& log);
  void skip(size_t side, const Arrivals& rows, size_t row);

  // The next four list pairs in `out`. Those that return false have stopped at `limit` pairs, and
  // the same call must be made again before any other that changes the state.

  bool add(size_t side, const Arrivals& rows, size_t row, Step step, JoinedPairs& out,
           size_t limit);
  /// A quick `add` for the left rows of a plain lookup. It takes rows from `row` to before `end`
  /// while they are events with at most one match, and returns the first that it did not take.
  size_t look_up(const Arrivals& rows, const Packet& packet, size_t row, size_t end,
                 JoinedPairs& out);
  /// Moves a watermark. `give_due` must follow.
  void advance(size_t side, Instant watermark);
  /// Lists the rows that waited for the watermarks.
  bool give_due(Step step, JoinedPairs& out, size_t limit);

  /// Removes the listed pairs that are no results. `holds` says which meet the join's conditions,
  /// and is empty if it has none. It must see each list, in order.
  void settle(JoinedPairs& pairs, std::span<const Fate> holds);
  /// Frees the rows that nothing can match any more. No call may be unfinished.
  void free_expired();
  std::array<RowStore::Lease, 2> lease() {
    return {sides_[kLeft].store.lease(), sides_[kRight].store.lease()};
  }

  /// Drops the right rows, which are about to be read again. From now on they are never saved.
  void forget_right_rows();

  RowStore& store(size_t side) { return sides_[side].store; }
  std::string save() const;
  void load(SavedBytes saved);

  size_t key_count() const { return keys_.size(); }
  /// The bytes of the stored rows. All else is in counted containers.
  size_t row_bytes() const { return sides_[kLeft].store.bytes() + sides_[kRight].store.bytes(); }

 private:
  /// A row that something must be done for once the watermark has passed its time.
  struct Deadline {
    Instant time;
    StoredRow row;
    KeyId key;
  };
  struct Side {
    RowStore store;
    bool gives_unmatched = false;
    bool is_reloaded = false;
    Instant watermark = kBeforeTime;
    CountedVector<RowsByTime> rows;  ///< Indexed by key. Each of its rows holds that key.
    size_t row_count = 0;
    RadixHeap<Deadline> deadlines;
    CountedVector<Deadline> due;  ///< They have left `deadlines`, but their rows are not yet freed.
    size_t given = 0;             ///< How many of `due` have been listed.
  };
  /// A row that is being added.
  struct Arrival {
    size_t side;
    StoredRow stored;
    uint32_t row;
    Step step;
  };

  /// True if the side's rows are listed when their deadlines come.
  bool waits(size_t side) const {
    return sides_[side].gives_unmatched || (is_as_of_ && side == kLeft);
  }
  bool has_ended() const { return std::min(watermark(kLeft), watermark(kRight)) == kAfterTime; }
  /// No row to come matches a row of this side that is no later than this.
  Instant expired_until(size_t side) const;
  /// The first and last time of the other side's rows that a row matches.
  std::pair<Instant, Instant> range_of(size_t side, Instant time) const;
  std::pair<Instant, Instant> unmatched_range(KeyId key, Instant time);

  static void list(const Arrival& own, StoredRow other, JoinedPairs& out);
  void list_as_of(const Arrival& left, KeyId key, Instant time, JoinedPairs& out);
  void keep(size_t side, KeyId key, Instant time, StoredRow row);
  void release(size_t side, KeyId key, StoredRow row);
  void erase_until(size_t side, KeyId key, Instant time, bool keeps_last);
  void erase_all(size_t side);
  void fit_to_keys();

  const JoinNode::Kind kind_;
  const bool is_timed_;
  const bool is_as_of_;
  const bool has_conditions_;
  const bool tests_existence_;  ///< True for semi and anti joins.
  JoinNode::Within within_{};

  KeyTable keys_;
  std::array<Side, 2> sides_;
  uint64_t rows_kept_ = 0;  ///< It numbers the rows, whose order breaks ties between deadlines.

  /// Where an unfinished `add` goes on.
  std::optional<RowsByTime::Cursor> resume_at_;
  /// The latest row of the probe batch that has found a match.
  uint32_t matched_probe_row_ = JoinedPairs::kNoRow;
};

}  // namespace windrow
