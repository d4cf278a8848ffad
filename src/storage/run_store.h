#pragma once

#include <mutex>
#include <set>

#include "storage/run_file.h"

namespace windrow {

/// A table of records, as a checkpoint lists it.
struct StoredTable {
  std::string owner;  ///< The id of the operator whose keys it holds.
  HashRange range{HashRange::kHashes, 0};
  std::vector<RunFile> files;  ///< Oldest first.

  uint64_t size() const;
  /// Reads all its files, and returns false if one is missing or damaged.
  bool is_whole(FileSystem& disk, const Path& folder) const;

  static void fields(auto& self, auto& archive) { archive(self.owner, self.range, self.files); }
};

/// The run files in a folder of checkpoints. Each checkpoint adds at most one file to a table, and
/// lists all that the table has. When they are many, or mostly outdated, another thread merges
/// them.
///
///   resume       once
///   checkpoint   (tables are saved)  end_saving  sync  (the checkpoint is stored)  collect
///
/// The store must outlive its tables.
class RunStore final : public RecordStore {
 public:
  RunStore(FileSystem& files, Path folder, Limits limits)
      : files_(files), folder_(std::move(folder)), limits_(limits) {}

  Limits limits() const override { return limits_; }
  std::unique_ptr<Table> make_table() override;
  HashRange range_of(size_t number) const override { return restored(number).range; }
  void read(size_t number, const RecordVisitor& visit) const override;
  std::unique_ptr<Table> reopen(size_t number) override;

  /// Takes the tables of the checkpoint from which the run resumes. If the folder has other run
  /// files, it removes those that are not in the tables of the checkpoint before that one either.
  void resume(std::vector<StoredTable> tables,
              const std::function<std::vector<StoredTable>()>& read_earlier_tables);
  /// Makes the next checkpoint write all keys again. Call it before any table is loaded, if the
  /// restored records are not laid out as this run's will be.
  void rewrite_all() { reopens_ = false; }

  /// Names the owner of the tables that were saved since the last call.
  void set_owner(const std::string& owner);
  /// What the checkpoint that is being taken has saved.
  struct Saved {
    std::vector<StoredTable> tables;
    std::vector<std::unique_ptr<GrowingFile>> unsynced;
    uint64_t written_bytes = 0;  ///< This leaves out merges.
  };
  Saved end_saving() { return std::exchange(saved_, {}); }
  /// Makes the files durable, and their names too.
  void sync(const Saved& saved);
  /// Removes the files that no open table needs, nor this checkpoint or the one before it.
  void collect(const Saved& saved);

 private:
  class OpenTable;

  const StoredTable& restored(size_t number) const;
  /// Lists the run files that are neither among `ids` nor in use.
  std::vector<Path> unused_files(const std::set<uint64_t>& ids);

  FileSystem& files_;
  const Path folder_;
  const Limits limits_;
  std::vector<StoredTable> restored_;
  bool reopens_ = true;
  std::set<uint64_t> listed_;  ///< The files of the newest checkpoint.

  std::mutex mutex_;  ///< Guards the members below.
  Saved saved_;
  std::set<uint64_t> in_use_;  ///< The files of the open tables, which may be in no checkpoint yet.
};

}  // namespace windrow
