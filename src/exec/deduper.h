#pragma once

#include "compute/window/radix_heap.h"
#include "compute/window/saved_keys.h"
#include "exec/spill/key_store.h"

namespace windrow {

/// Remembers the deduplication ids of rows for as long as a window that saw them is open. The rows
/// come in batches: `begin`, then `has_seen` and `remember` for each row in order, then `end`.
/// Ids beyond the budget go to disk, and come back when a row has them again.
class Deduper {
 public:
  /// `budget` may be null.
  explicit Deduper(MemoryBudget* budget);

  /// Looks up `rows` of the ids, from `first_row` on. The other methods number rows as `ids` does.
  void begin(const KeyColumn& ids, size_t first_row, size_t rows);
  bool has_seen(size_t row, Instant watermark) const {
    const Instant expiry = expiries_[row_ids_[row - first_row_]];
    return expiry > watermark || expiry == kAfterTime;
  }
  /// The row's id must be new. Nulls and missing ids are never duplicates, so they are not kept.
  void remember(size_t row, Instant expiry);
  /// Frees the ids that have expired.
  void end(Instant watermark);

  /// Saves a table of the ids, each with its expiry.
  void save(Saver& saver, RecordStore* store);
  void load(Loader& loader, RecordStore* store);

  /// The heap memory that it holds.
  size_t bytes() const { return bytes_; }

 private:
  /// It holds its id.
  struct Expiring {
    Instant time;
    KeyId id;
  };

  void keep(KeyId id, Instant expiry);
  KeyId id_of(std::string_view saved);
  void fault_in();
  bool must_evict();
  void evict();
  void put_on_disk(const KeyRecord& record, Instant expiry);

  std::unique_ptr<KeyTable> ids_;
  CountedVector<Instant> expiries_;  ///< By id. It is kBeforeTime for one that is not remembered.
  RadixHeap<Expiring> queue_;
  Buffer<KeyId> row_ids_;
  size_t first_row_ = 0;
  size_t bytes_ = 0;

  MemoryReservation memory_;
  KeyStore evicted_;
  Instant last_evicted_expiry_ = kBeforeTime;
};

}  // namespace windrow
