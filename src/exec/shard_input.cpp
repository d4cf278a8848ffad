#include "exec/shard_input.h"

#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace windrow {
namespace {

/// A non-temporal store, which does not wait for the core that last read this memory.
template <class T>
void store_uncached(T* to, const T& value) {
#ifdef __x86_64__
  if constexpr (sizeof(T) == 16) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), std::bit_cast<__m128i>(value));
  } else if constexpr (sizeof(T) == 8) {
    // NOLINTNEXTLINE(google-runtime-int): the type is the intrinsic's.
    _mm_stream_si64(reinterpret_cast<long long*>(to), value);
  } else {
    _mm_stream_si32(reinterpret_cast<int*>(to), static_cast<int>(value));
  }
#else
  *to = value;
#endif
}

/// Locks alone do not order non-temporal stores.
void finish_uncached_stores() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

template <bool kIsRemote, class T>
void put(T* to, const T& value) {
  if constexpr (kIsRemote) {
    store_uncached(to, value);
  } else {
    *to = value;
  }
}

/// Lists each shard's events in its own part of `lists`.
std::vector<std::span<uint32_t>> list_events(const ShardInput::Exchange& exchange,
                                             uint32_t* lists) {
  const uint32_t rows = exchange.rows;
  const uint64_t count = exchange.count;
  const Fate* fates = &exchange.batch.fates[exchange.begin];
  const uint32_t* hashes = &exchange.batch.keys.hashes[exchange.begin];
  if (count == 1 && std::count(fates, fates + rows, Fate::kEvent) == rows) {
    std::iota(lists, lists + rows, 0);
    return {{lists, rows}};
  }
  // Each addition to a list waits for the one before it, so the quarters are listed side by side.
  constexpr uint32_t kParts = 4;
  const uint32_t part_size = rows / kParts;
  std::vector<std::array<uint32_t*, kParts>> ends(count);
  const auto start_of = [&](size_t shard, size_t part) {
    return lists + shard * rows + part * part_size;
  };
  for (size_t shard = 0; shard < count; ++shard) {
    for (uint32_t part = 0; part < kParts; ++part) ends[shard][part] = start_of(shard, part);
  }
  const auto add = [&, all = ends.data()](uint32_t row, uint32_t part) {
    uint32_t*& end = all[hashes[row] * count >> 32][part];
    *end = row;
    end += fates[row] == Fate::kEvent ? 1 : 0;
  };
  for (uint32_t row = 0; row < part_size; ++row) {
    for (uint32_t part = 0; part < kParts; ++part) add(row + part * part_size, part);
  }
  for (uint32_t row = kParts * part_size; row < rows; ++row) add(row, kParts - 1);

  std::vector<std::span<uint32_t>> events;
  for (size_t shard = 0; shard < count; ++shard) {
    uint32_t* end = ends[shard][0];
    for (uint32_t part = 1; part < kParts; ++part) {
      const size_t size = ends[shard][part] - start_of(shard, part);
      std::memmove(std::exchange(end, end + size), start_of(shard, part), size * sizeof *end);
    }
    events.emplace_back(start_of(shard, 0), end);
  }
  return events;
}

/// Each array of copies begins at a cache line, and so has room for a multiple of 16 rows.
size_t padded(size_t rows) { return (rows + 15) / 16 * 16; }

}  // namespace

std::vector<ShardInput> ShardInput::partition(const Exchange& exchange,
                                              const RemoteMemory& remote) {
  // Each shard's list has room for all rows, but only the memory in use is ever touched.
  const auto lists = std::make_unique_for_overwrite<uint32_t[]>(exchange.count * exchange.rows);
  std::vector<ShardInput> inputs;
  inputs.reserve(exchange.count);
  for (const std::span<const uint32_t> rows : list_events(exchange, lists.get()))
    inputs.push_back(ShardInput(exchange, rows, remote(inputs.size())));
  return inputs;
}

ShardInput::ShardInput(const Exchange& exchange, std::span<const uint32_t> rows,
                       std::pmr::memory_resource* remote_memory)
    : columns_(exchange.batch.columns.size()) {
  if (rows.empty()) return;
  const Batch& batch = exchange.batch;
  const bool is_remote = remote_memory != nullptr;
  const bool copies = is_remote || rows.size() < exchange.rows;
  const size_t row_bytes = sizeof(Key) + sizeof(uint32_t) + sizeof(Instant) +
                           (batch.gaps.empty() ? 0 : sizeof(Nanos)) +
                           exchange.arguments.size() * sizeof(Value);
  const size_t size = padded(rows.size()) * (sizeof(uint32_t) + (copies ? row_bytes : 0));
  std::pmr::memory_resource* memory = is_remote ? remote_memory : std::pmr::new_delete_resource();
  copies_ = {static_cast<std::byte*>(memory->allocate(size, kAlignment)), {memory, size}};
  rows_ = {reinterpret_cast<uint32_t*>(copies_.get()), rows.size()};
  if (is_remote) {
    copy_rows<true>(exchange, rows);
    finish_uncached_stores();
  } else if (copies) {
    copy_rows<false>(exchange, rows);
  } else {
    std::ranges::copy(exchange.places.empty() ? rows : exchange.places,
                      reinterpret_cast<uint32_t*>(copies_.get()));
    keys_ = &batch.keys.keys[exchange.begin];
    hashes_ = &batch.keys.hashes[exchange.begin];
    times_ = &batch.times[exchange.begin];
    if (!batch.gaps.empty()) gaps_ = &batch.gaps[exchange.begin];
    for (const size_t column : exchange.arguments)
      columns_[column] = batch.columns[column] + exchange.begin;
  }
}

template <bool kIsRemote>
void ShardInput::copy_rows(const Exchange& exchange, std::span<const uint32_t> rows) {
  std::byte* next = copies_.get();
  const auto room = [&]<class T>(T* /*of_type*/) {
    return reinterpret_cast<std::remove_const_t<T>*>(
        std::exchange(next, next + padded(rows.size()) * sizeof(T)));
  };
  const Batch& batch = exchange.batch;
  const Key* keys = &batch.keys.keys[exchange.begin];
  const uint32_t* hashes = &batch.keys.hashes[exchange.begin];
  const Instant* times = &batch.times[exchange.begin];
  const uint32_t* places = exchange.places.empty() ? nullptr : exchange.places.data();
  uint32_t* own_places = room(places);
  Key* own_keys = room(keys);
  uint32_t* own_hashes = room(hashes);
  Instant* own_times = room(times);
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    put<kIsRemote>(own_places + i, places != nullptr ? places[row] : row);
    put<kIsRemote>(own_keys + i, keys[row]);
    put<kIsRemote>(own_hashes + i, hashes[row]);
    put<kIsRemote>(own_times + i, times[row]);
  }
  keys_ = own_keys;
  hashes_ = own_hashes;
  times_ = own_times;
  const auto copy = [&](const auto* all) {
    all += exchange.begin;
    auto* own = room(all);
    for (size_t i = 0; i < rows.size(); ++i) put<kIsRemote>(own + i, all[rows[i]]);
    return own;
  };
  if (!batch.gaps.empty()) gaps_ = copy(batch.gaps.data());
  for (const size_t column : exchange.arguments) columns_[column] = copy(batch.columns[column]);
}

void ShardInput::describe(Steps& steps) const {
  steps.events = rows_;
  steps.values.columns = columns_;
  steps.values.times = times_;
  steps.values.places = rows_.data();
  steps.keys = keys_;
  steps.hashes = hashes_;
  steps.gaps = gaps_;
}

}  // namespace windrow
