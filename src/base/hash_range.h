#pragma once

#include <cstdint>

namespace windrow {

/// The keys whose `Key::hash()` is at least `begin` and below `end`. By default, all keys.
struct HashRange {
  static constexpr uint64_t kHashes = uint64_t{1} << 32;

  uint64_t begin = 0;
  uint64_t end = kHashes;

  /// The hashes for which `hash * count >> 32` is `index`.
  static constexpr HashRange of_shard(uint64_t index, uint64_t count) {
    const auto first_of = [&](uint64_t shard) { return (shard * kHashes + count - 1) / count; };
    return {first_of(index), first_of(index + 1)};
  }

  constexpr bool contains(uint64_t hash) const { return begin <= hash && hash < end; }
  constexpr bool overlaps(HashRange other) const { return begin < other.end && other.begin < end; }

  static void fields(auto& self, auto& archive) { archive(self.begin, self.end); }
};

}  // namespace windrow
