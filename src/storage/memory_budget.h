#pragma once

#include <atomic>
#include <functional>

#include "storage/file_system.h"

namespace windrow {

/// The memory that all operators of a run may hold together, and the folder where they spill the
/// rest. Safe to share between threads.
class MemoryBudget {
 public:
  MemoryBudget(size_t state_bytes, Path folder, FileSystem& files = real_file_system())
      : limit_(state_bytes), folder_(std::move(folder)), files_(files) {}

  /// How many bytes have been written to temporary files.
  uint64_t spilled_bytes() const { return spilled_; }

 private:
  friend class MemoryReservation;
  friend class SpillFile;

  const size_t limit_;
  const Path folder_;
  FileSystem& files_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> reservations_ = 0;
  std::atomic<uint64_t> spilled_ = 0;
};

/// The part of a budget that one holder of state uses. One thread at a time may call it.
class MemoryReservation {
 public:
  /// A null `budget` has no limit.
  explicit MemoryReservation(MemoryBudget* budget);
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation();

  /// Notes the bytes that the holder has now.
  void resize(size_t bytes);
  size_t size() const { return bytes_; }
  /// True if the budget is exceeded, and this holder is large enough to help by spilling.
  bool must_spill() const;
  /// An equal share of the budget. A holder that has spilled sizes its buffers by this.
  size_t share() const;
  /// What the other holders leave of the budget, and at least the share.
  size_t room() const;

  MemoryBudget* budget() const { return budget_; }

 private:
  MemoryBudget* budget_;
  size_t bytes_ = 0;
};

/// A temporary file of blocks. It is created by the first write, only its owner can read it, and it
/// vanishes with this object or with the process. Failures throw a RunError.
class SpillFile {
 public:
  /// Where some bytes lie in the file.
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  explicit SpillFile(MemoryBudget& budget) : budget_(&budget) {}

  /// Appends without buffering, so `bytes` should be some tens of kilobytes.
  Extent append(std::string_view bytes);
  /// Replaces the contents of `into`. Several threads may read at once.
  void read(Extent extent, std::string& into) const;
  uint64_t size() const { return size_; }

 private:
  void explaining_failure(const std::function<void()>& action) const;

  MemoryBudget* budget_;
  std::unique_ptr<UnnamedFile> file_;
  uint64_t size_ = 0;
};

}  // namespace windrow
