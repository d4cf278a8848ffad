#include "compute/aggregate/value_counts.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace windrow {

void ValueCounts::add(std::span<const ValueKey> keys, int64_t times) {
  std::array<uint64_t, 16> hashes;
  for (size_t done = 0; done < keys.size(); done += hashes.size()) {
    const auto batch = keys.subspan(done, std::min(hashes.size(), keys.size() - done));
    for (size_t i = 0; i < batch.size(); ++i) {
      hashes[i] = batch[i].hash();
      __builtin_prefetch(&slots_[hashes[i] & mask_]);
      __builtin_prefetch(&slots_[(hashes[i] + 1) & mask_].times);
    }
    for (size_t i = 0; i < batch.size(); ++i) add(batch[i], hashes[i], times);
  }
}

void ValueCounts::add(const ValueCounts& other, int64_t sign) {
  // Reserves first, since keys arrive in hash order and would cluster at the start of a small
  // table.
  if (sign > 0) reserve(size_ + other.size_);
  // A long text lies apart from its slot, so each is fetched some steps before it is hashed.
  std::array<std::pair<const ValueKey*, int64_t>, 16> batch;
  size_t count = 0;
  const auto add_batch = [&] {
    for (const auto& [key, times] : std::span(batch).first(std::exchange(count, 0)))
      add(*key, sign * times);
  };
  other.for_each([&](const ValueKey& key, int64_t times) {
    key.prefetch_text();
    batch[count++] = {&key, times};
    if (count == batch.size()) add_batch();
  });
  add_batch();
}

size_t& ValueCounts::largest_table() {
  thread_local size_t bytes = 0;
  return bytes;
}

void ValueCounts::reserve(size_t count) {
  if (count <= mask_ / 2) return;
  mask_ = std::bit_ceil(2 * count + 2) - 1;
  largest_table() = std::max(largest_table(), (mask_ + 1) * sizeof(Slot));
  for (Slot& slot : std::exchange(slots_, CountedVector<Slot>(mask_ + 1))) {
    if (slot.times == 0) continue;
    size_t index = slot.key.hash() & mask_;
    while (slots_[index].times != 0) index = (index + 1) & mask_;
    slots_[index] = std::move(slot);
  }
}

/// Frees a slot, and shifts later slots of the cluster back so that no probe stops at the hole.
void ValueCounts::vacate(size_t index) {
  for (size_t next = (index + 1) & mask_; slots_[next].times != 0; next = (next + 1) & mask_) {
    const size_t strayed = (next - slots_[next].key.hash()) & mask_;
    if (strayed < ((next - index) & mask_)) continue;
    slots_[index] = std::move(slots_[next]);
    index = next;
  }
  slots_[index] = Slot();
  --size_;
}

}  // namespace windrow
