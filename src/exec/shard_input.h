#pragma once

#include <functional>
#include <memory_resource>

#include "compute/window/steps.h"
#include "exec/batch.h"

namespace windrow {

/// One shard's events of a micro-batch, with the columns that its windows need packed together.
///
/// Memory that another core has read is slow to write again, on some machines slower than parsing
/// the rows was. So a shard never reads the batch, which stays with the core that prepared it, but
/// a copy of its own part.
class ShardInput {
 public:
  /// Describes `rows` rows of the batch, from `begin` on, to be split among `count` shards.
  struct Exchange {
    const Batch& batch;
    size_t begin;
    size_t rows;
    size_t count;
    std::span<const size_t> arguments;  ///< The columns that aggregates read.
    std::span<const uint32_t> places;   ///< See MicroBatch::places.
  };

  /// Gives the pool for a shard's copies if another thread is likely to process it, or else null.
  /// Nothing else may use that pool.
  using RemoteMemory = std::function<std::pmr::memory_resource*(size_t shard)>;

  /// Gives each shard's input, with the same work for each row however many they are. The batch
  /// must outlive them.
  static std::vector<ShardInput> partition(const Exchange& exchange, const RemoteMemory& remote);

  /// An input with no events.
  ShardInput() = default;

  /// Fills in the per-event members of `steps`.
  void describe(Steps& steps) const;

 private:
  static constexpr size_t kAlignment = 64;

  struct GiveBack {
    std::pmr::memory_resource* memory;
    size_t size;
    void operator()(std::byte* bytes) const { memory->deallocate(bytes, size, kAlignment); }
  };

  /// The `rows` count from `exchange.begin`.
  ShardInput(const Exchange& exchange, std::span<const uint32_t> rows,
             std::pmr::memory_resource* remote_memory);

  template <bool kIsRemote>
  void copy_rows(const Exchange& exchange, std::span<const uint32_t> rows);

  std::span<const uint32_t> rows_;  ///< The events' rows in the timeline.

  // These point into the batch if this shard has all its rows, and otherwise into `copies_`.
  const Key* keys_ = nullptr;
  const uint32_t* hashes_ = nullptr;
  const Instant* times_ = nullptr;
  const Nanos* gaps_ = nullptr;
  std::vector<const Value*> columns_;
  std::unique_ptr<std::byte, GiveBack> copies_;
};

}  // namespace windrow
