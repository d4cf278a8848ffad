#pragma once

// A file of blocks holds, for each block:
//
//   its size, 8 bytes, lowest first
//   its bytes
//   XXH3-64 of those bytes, 8 bytes, lowest first
//
// In a run file, these are blocks of records (base/records.h). A run is a stretch of blocks whose
// records are in order. A run file never changes once it is written.

#include <span>

#include "base/records.h"
#include "storage/file_system.h"

namespace windrow {

/// Returns by how many bytes the file has grown.
uint64_t append_block(GrowingFile& file, std::string_view bytes);

/// Reads the blocks between two offsets of a file, one at a time.
class BlockReader {
 public:
  BlockReader(FileSystem& files, Path path, uint64_t begin, uint64_t end)
      : files_(files), path_(std::move(path)), offset_(begin), end_(end) {}

  /// The block is valid until the next call. Throws DamagedState if it is not as it was written.
  std::optional<std::string_view> next();

 private:
  FileSystem& files_;
  Path path_;
  uint64_t offset_;
  uint64_t end_;
  std::string bytes_;  ///< The latest block, its checksum, and the size of the next one.
};

/// A run file, as a checkpoint lists it.
struct RunFile {
  uint64_t id = 0;  ///< It is drawn at random, so no other file ever has the same name.
  std::vector<uint64_t> run_ends;
  uint64_t record_bytes = 0;  ///< The sum of its records' sizes.

  static RunFile with_new_id();
  /// Returns nothing if this is not the name of a run file.
  static std::optional<uint64_t> id_in(std::string_view name);

  std::string name() const;
  uint64_t size() const { return run_ends.empty() ? 0 : run_ends.back(); }
  /// Reads all of the file, and returns false if it is missing or damaged.
  bool is_whole(FileSystem& files, const Path& folder) const;
  /// Appends a run to `file`, and notes it here.
  void append_run(GrowingFile& file, const SortedRecords& records);

  static void fields(auto& self, auto& archive) {
    archive(self.id, self.run_ends, self.record_bytes);
  }
};

/// Gives the newest record of each key in some run files, in order. It may be a tombstone. One
/// block of each run is in memory at a time.
class RunMerger {
 public:
  /// `oldest_first` need not outlive the call.
  RunMerger(FileSystem& files, const Path& folder, std::span<const RunFile> oldest_first);

  /// The record is valid until the next call.
  std::optional<KeyRecord> next();

 private:
  struct Run {
    BlockReader blocks;
    std::optional<BlockParser> block;
    KeyRecord record;
  };
  /// A run that has a record. The first in order is on top of the heap, and the newest if they tie.
  struct Head {
    uint32_t hash;
    Run* run;

    bool operator<(const Head& other) const;
  };

  /// Reads the run's next record, and puts the run on the heap if there is one.
  void advance(Run& run);
  Run& pop();

  std::vector<Run> runs_;  ///< Oldest first.
  std::vector<Head> heap_;
  Run* given_ = nullptr;  ///< The run whose record was given last.
};

}  // namespace windrow
