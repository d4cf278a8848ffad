#pragma once

#include "base/counted.h"
#include "base/records.h"
#include "compute/window/due.h"
#include "storage/memory_budget.h"

namespace windrow {

/// Records in a temporary file, sorted by hash. The file never changes once it is written. Memory
/// holds an index of its blocks, a bit for each record that says whether it is erased, a sample of
/// the times at which records are due, and a Bloom filter. Copies of a run share its file.
class KeyRun {
 public:
  /// What a record takes beside its key and value.
  static constexpr size_t kHeadBytes = 32;

  /// Reads the records in a range of hashes that are not erased, in order.
  class Cursor {
   public:
    Cursor(const KeyRun& run, HashRange range);

    /// Moves to the next record, or returns false if there is none.
    bool next();

    KeyRecord record;  ///< It is valid until the next move.
    Due due;

   private:
    friend class KeyRun;

    const KeyRun& run_;
    HashRange range_;
    size_t block_;
    size_t end_block_;
    size_t next_index_ = 0;
    std::string bytes_;
    size_t at_ = 0;
  };

  /// The time at which one record is due. It stands for `bytes` of the file.
  struct Sample {
    Due due;
    size_t index;
    uint64_t bytes;
  };

  /// What the Bloom filter needs of a hash.
  struct Probe {
    explicit Probe(uint32_t hash);

    uint64_t place;
    uint64_t bits = 0;
  };

  KeyRun(MemoryBudget& budget, size_t block_bytes, size_t sample_bytes);

  /// Records must come in the order of their hashes. Call `flush` before they are read.
  void append(const KeyRecord& record, Due due);
  void flush();
  /// True if a record with this hash may still be appended.
  bool ends_before(uint32_t hash) const { return last_hash_ < hash; }

  /// Erases the record that the cursor is at.
  void erase(const Cursor& cursor);

  bool has_filter() const { return !filter_.empty(); }
  void build_filter(size_t bits_per_record);
  /// False means that no record has the hash. The run must have a filter.
  bool may_have(const Probe& probe) const {
    return (filter_[probe.place * filter_.size() >> 32] & probe.bits) == probe.bits;
  }

  /// Adds the samples of the records that are not erased.
  void add_samples_to(std::vector<Sample>& samples) const;

  // These leave out the erased records.
  size_t size() const { return size_; }
  uint64_t bytes() const { return bytes_; }

  size_t memory() const;

  Due earliest;           ///< No record is due before this.
  bool is_saved = false;  ///< True once a checkpoint has its records.

 private:
  /// It starts with the first record of a hash.
  struct Block {
    uint64_t offset;
    size_t first_index;
    uint32_t first_hash;
  };

  uint64_t offset_of(size_t block) const {
    return block < blocks_.size() ? blocks_[block].offset : file_->size();
  }

  std::shared_ptr<SpillFile> file_;
  size_t block_bytes_;
  size_t sample_bytes_;
  std::string unwritten_;
  uint32_t last_hash_ = 0;
  uint64_t unsampled_bytes_ = 0;

  CountedVector<Block> blocks_;
  CountedVector<bool> is_erased_;
  CountedVector<Sample> samples_;
  CountedVector<uint64_t> filter_;
  size_t size_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace windrow
