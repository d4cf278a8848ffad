#pragma once

#include <list>
#include <span>

#include "exec/spill/block_list.h"
#include "exec/spill/key_run.h"

namespace windrow {

/// The records of keys that have left memory, each with the time at which it is due. A key is
/// either here or in memory, so taking a record erases it.
class KeyStore {
 public:
  /// Receives a record that is valid only during the call. If it returns false, the record stays.
  using Taker = std::function<bool(const KeyRecord&)>;

  /// Buffers and indexes are sized by the share of `memory`, which must outlive the store.
  explicit KeyStore(const MemoryReservation& memory) : memory_(&memory) {}

  bool empty() const { return runs_.empty(); }
  size_t size() const;
  /// The size of the records on disk.
  uint64_t bytes() const;
  size_t memory() const;
  /// No record is due before this.
  Due earliest() const;

  /// Adds a key that is not here. Keys come in any order, and then `seal` must be called.
  void put(const KeyRecord& record, Due due);
  /// Writes the keys put so far. If the next ones have greater hashes, they go on the same run.
  void flush();
  void seal();

  /// Takes the records that have one of these hashes.
  void take(std::span<const uint32_t> hashes, const Taker& taker);
  /// Takes the records that are due by `now`.
  void take_due(Due now, const Taker& taker);
  /// About how many bytes of records are due by `now`.
  uint64_t bytes_due(Due now) const;
  /// A time from `now` on by which about `bytes` of records are due, unless more are due already.
  /// Taking records that far ahead spares scans.
  Due horizon(Due now, uint64_t bytes) const;
  /// Shows the records in `range` until `visit` returns false, and then returns false. They stay.
  bool read(HashRange range, const Taker& visit) const;

  /// Returns the table of all records. If `store` has it from the last call, it gets only the runs
  /// that are new, and the keys that were taken.
  std::string save(RecordStore* store);
  /// Takes the same records as `other`, and shares its files.
  void copy_from(const KeyStore& other) { runs_ = other.runs_; }

 private:
  struct Unsorted {
    uint32_t hash;
    uint32_t key_size;
    size_t begin;
    size_t value_size;
    Due due;
  };
  /// The table in the last checkpoint, and the keys that have been taken since.
  struct Saved {
    RecordWriter writer;
    SpillFile file;
    BlockList taken;
  };

  KeyRun new_run() const;
  size_t filter_bits() const;
  std::vector<KeyRun::Sample> all_samples() const;
  bool offer(KeyRun& run, const KeyRun::Cursor& cursor, const Taker& taker);
  void drop_empty_runs();
  void merge_smallest();
  void split_by_due(KeyRun& run);

  const MemoryReservation* memory_;
  std::list<KeyRun> runs_;   ///< Newest first.
  bool is_writing_ = false;  ///< True while the first run may grow.
  std::vector<Unsorted> unsorted_;
  std::string unsorted_bytes_;
  std::unique_ptr<Saved> saved_;
};

}  // namespace windrow
