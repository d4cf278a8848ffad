#pragma once

// State with many keys is saved as a table of records, one for each key. A small table is one
// block, inside the bytes of its owner. A large one lies in a RecordStore, which takes only the
// records that have changed, and the owner's bytes then hold only the table's number.
//
// A block is:
//
//   the range of the keys' hashes, and how many keys there are
//   for each key, in the order of hash and then key:
//     its hash, less the one before it or the range's begin
//     as one text: the key as a text, then the value

#include <functional>
#include <memory>

#include "base/hash_range.h"
#include "base/saved.h"

namespace windrow {

/// What is saved for one key. A record with no value is a tombstone: it says that the key is gone.
struct KeyRecord {
  uint32_t hash = 0;
  std::string_view key;
  std::string_view value;

  /// About how many bytes it takes in a block.
  size_t size() const { return 4 + key.size() + value.size(); }
  /// Records are sorted by this.
  auto order() const { return std::pair(hash, key); }
};

/// Receives records, which are valid only during the call.
using RecordVisitor = std::function<void(const KeyRecord&)>;
/// Gives its visitor some records in order, each key once.
using SortedRecords = std::function<void(const RecordVisitor&)>;

/// Makes a block of records that come in order.
class BlockBuilder {
 public:
  void add(const KeyRecord& record);
  size_t size() const { return records_.size(); }
  /// Returns the block, and begins the next.
  std::string take();

 private:
  HashRange range_{0, 0};
  size_t count_ = 0;
  Saver head_;
  std::string records_;
};

/// Reads the records of a block. It throws DamagedState if the block is malformed.
class BlockParser {
 public:
  explicit BlockParser(SavedBytes block);

  HashRange range() const { return range_; }
  std::optional<KeyRecord> next();

 private:
  Loader loader_;
  HashRange range_;
  size_t left_;
  uint64_t hash_;
};

/// Holds large tables for checkpoints. Several threads may use it, each for tables of its own.
class RecordStore {
 public:
  struct Limits {
    size_t inline_bytes = size_t{256} << 10;  ///< A table up to this size is not stored here.
    size_t run_bytes = size_t{4} << 20;       ///< This much is sorted in memory at once.
  };

  /// A table that is being written, through one checkpoint after another.
  class Table {
   public:
    virtual ~Table() = default;
    /// Adds records, which replace the earlier ones of their keys.
    virtual void add_run(const SortedRecords& records) = 0;
    /// Makes the table a part of the checkpoint that is being taken, and returns its number there.
    /// `live_bytes` is the size of the records that have been neither replaced nor erased.
    virtual size_t save(uint64_t live_bytes) = 0;
    /// False if some of its records are known to be lost, as when a file was deleted.
    virtual bool is_intact() const = 0;
  };

  virtual ~RecordStore() = default;

  virtual Limits limits() const = 0;
  virtual std::unique_ptr<Table> make_table() = 0;

  // These take the number of a table in the checkpoint from which the run resumes.

  virtual HashRange range_of(size_t number) const = 0;
  /// Visits the newest record of each key that is not gone, in order.
  virtual void read(size_t number, const RecordVisitor& visit) const = 0;
  /// Returns null if the table cannot be added to, so that all keys must be written again.
  virtual std::unique_ptr<Table> reopen(size_t number) = 0;
};

/// Writes a table. With no store, the table is one block however large it is.
class RecordWriter {
 public:
  explicit RecordWriter(RecordStore* store);
  /// Goes on with the table that `saved` stands for, if `is_stored` then says so.
  RecordWriter(RecordStore* store, SavedBytes saved);

  /// Records may come in any order, and the last one of a key counts. It may write to the store.
  void put(const KeyRecord& record);
  /// This writes nothing yet, so it may be called at any time.
  void erase(uint32_t hash, std::string_view key) { add({hash, key, {}}); }

  /// Returns the bytes that stand for the table. See RecordStore::Table for `live_bytes`.
  std::string save(uint64_t live_bytes);
  /// True if the store has the table, so that the next `save` needs only the changes. Otherwise it
  /// needs all records again.
  bool is_stored() const { return table_ != nullptr; }
  /// Ask this before `save`. If it is false, all records must go to a new writer.
  bool is_intact() const { return !table_ || table_->is_intact(); }

 private:
  struct Entry {
    uint32_t hash;
    uint32_t key_size;
    size_t begin;
    size_t value_size;
  };

  void add(const KeyRecord& record);
  void drain(const RecordVisitor& visit);
  void write_run();

  RecordStore* store_;
  RecordStore::Limits limits_;
  std::unique_ptr<RecordStore::Table> table_;
  std::vector<Entry> entries_;
  std::string bytes_;
};

// These read what RecordWriter::save returned.

/// A range that has the hashes of all the table's keys.
HashRange range_of_records(SavedBytes saved, const RecordStore* store);
/// Visits the records in order, with few of them in memory at a time.
void read_records(SavedBytes saved, const RecordStore* store, const RecordVisitor& visit);

}  // namespace windrow
