#pragma once

#include <unordered_map>

#include "io/connector/packed_rows.h"
#include "io/connector/partition_names.h"
#include "storage/memory_budget.h"
#include "time/clock.h"

namespace windrow {

/// Packed rows that wait to be written. The older ones may lie in a temporary file.
class BufferedRows {
 public:
  void add(std::string_view rows);
  /// Moves the rows that are in memory to `file`, by way of `unwritten`, which the caller must
  /// append to that file afterwards.
  void spill(const std::shared_ptr<SpillFile>& file, std::string& unwritten);
  size_t memory_bytes() const { return memory_bytes_; }

  /// Passes all rows to `take`, in order and in pieces. With `is_fleeting`, a piece is valid only
  /// during the call.
  void read(const std::function<void(std::string_view rows, bool is_fleeting)>& take) const;

 private:
  std::shared_ptr<const SpillFile> file_;
  std::vector<SpillFile::Extent> spilled_;
  std::vector<std::string> blocks_;
  size_t memory_bytes_ = 0;
};

/// A part that may take further rows.
struct OpenPart {
  BufferedRows rows;
  uint64_t size = 0;  ///< The bytes of all its packed rows, also those that were handed over.
  Moment begun_at = now();
  /// How many bytes all parts had taken when this part began its latest chunk.
  uint64_t chunk_begun_at = 0;
};

/// Buffers the rows of each partition until its part ends. So a part needs a file only while it is
/// written, and rows may come in any order without making parts small. The few parts that take a
/// large share of the rows are streamed instead: their rows are handed over a chunk at a time.
///
/// Parts begin and end at the same rows however the rows are cut into tables.
class OpenParts {
 public:
  struct Limits {
    uint64_t part_bytes = uint64_t{128} << 20;
    /// Beyond this, the rows go to a temporary file.
    size_t memory_bytes = size_t{64} << 20;
    // At either of these, all parts end. They bound that file, and the memory for parts.
    uint64_t all_bytes = uint64_t{4} << 30;
    size_t parts = 100'000;
    /// Parts of up to this size in all stay open over a checkpoint, which then holds their rows. So
    /// only a larger part is streamed.
    uint64_t saved_bytes = 0;
  };

  /// Takes the next rows of a partition's part. With `ends`, they are its last.
  using HandOver = std::function<void(const std::string& partition, BufferedRows rows, bool ends)>;

  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Parts = std::unordered_map<std::string, OpenPart, NameHash, std::equal_to<>>;

  /// `spill_to` names the temporary folder, and must outlive all rows.
  OpenParts(Limits limits, MemoryBudget& spill_to, HandOver hand_over)
      : limits_(limits), spill_to_(spill_to), hand_over_(std::move(hand_over)) {}

  /// Adds the rows of one table, which were packed in the groups of `grouping`.
  void add(const PartitionNames::Grouping& grouping, const PackedRows& packed);

  const Parts& all() const { return parts_; }
  /// Ends parts in the order of their names.
  void end_if(const std::function<bool(const OpenPart&)>& ends);
  void end_all();

 private:
  OpenPart& part_of(std::string_view partition);
  bool reaches_a_limit(const PackedRows& packed, std::span<OpenPart* const> parts) const;
  void add_one_by_one(const PartitionNames::Grouping& grouping, const PackedRows& packed);
  void append(OpenPart& part, std::string_view rows);
  void end_chunk(const std::string& partition, OpenPart& part);
  void hand_over(const std::string& partition, OpenPart& part, bool ends);
  void end(const std::string& partition);
  void spill();

  Limits limits_;
  MemoryBudget& spill_to_;
  HandOver hand_over_;
  Parts parts_;
  std::vector<std::string> streamed_;  ///< These partitions have handed over some rows.
  size_t memory_bytes_ = 0;

  // These begin anew whenever no part is open.
  uint64_t all_bytes_ = 0;
  std::shared_ptr<SpillFile> file_;
};

}  // namespace windrow
