#include "compute/window/key_table.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace windrow {
namespace {

/// A table of up to this many slots stays in cache.
constexpr size_t kCachedSlots = size_t{1} << 15;

}  // namespace

KeyTable::KeyTable() : slots_(64), keys_{Key::impossible()}, details_(1) {
  details_[kNoId].holds = kFreed;
}

KeyTable::~KeyTable() {
  for (KeyId id = 0; id < id_limit(); ++id) free_details(id);
}

/// Most keys are short and in their first slot. A first pass finds those with no branch, so that
/// its cache misses overlap, and lists the others for a second.
void KeyTable::find_each(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids,
                         const auto& if_missing) const {
  std::array<uint32_t, 256> misses;
  for (size_t first = 0; first < ids.size(); first += misses.size()) {
    const Slot* slots = slots_.data();
    const Key* known = keys_.data();
    const size_t mask = slots_.size() - 1;
    size_t missed = 0;
    for (size_t i = first, end = std::min(first + misses.size(), ids.size()); i < end; ++i) {
      const KeyId id = ids[i] = slots[hashes[i] & mask].id;
      misses[missed] = i;
      missed += known[id].has_same_words(keys[i]) ? 0 : 1;
    }
    for (const uint32_t i : std::span(misses).first(missed)) {
      const KeyId id = find(keys[i], hashes[i]);
      ids[i] = id != kNoId ? id : if_missing(i);
    }
  }
}

void KeyTable::look_up(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids) {
  find_each(keys, hashes, ids, [&](size_t i) { return insert(keys[i], hashes[i]); });
  if (!changes_) return;
  for (const KeyId id : ids) changes_->note_changed(id);
}

void KeyTable::note_changed(KeyId id) { changes_->note_changed(id); }

void KeyTable::find(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids) const {
  find_each(keys, hashes, ids, [](size_t) { return kNoId; });
}

KeyId KeyTable::find(const Key& key, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash;; ++at) {
    const Slot slot = slots_[at & mask];
    if (slot.id == kNoId || (slot.hash == hash && keys_[slot.id] == key)) return slot.id;
  }
}

KeyId KeyTable::insert(const Key& key, uint32_t hash) {
  // A table that fits the cache is kept sparse, to avoid mispredicted probes. A larger one is
  // denser.
  const size_t slots_per_key = slots_.size() < kCachedSlots ? 8 : 2;
  if (size() * slots_per_key >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, CountedVector<Slot>(slots_.size() * 2))) {
      if (slot.id != kNoId) place(slot);
    }
  }
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<KeyId>(keys_.size()));
    keys_.emplace_back();
    details_.emplace_back();
  }
  const KeyId id = free_ids_.back();
  free_ids_.pop_back();

  keys_[id] = key;
  details_[id] = {.hash = hash};
  if (key.is_view()) {
    const std::string_view bytes = key.bytes();
    details_[id].long_bytes = std::make_unique_for_overwrite<char[]>(bytes.size());
    HeapMeter::note_taken(bytes.size());
    std::ranges::copy(bytes, details_[id].long_bytes.get());
    keys_[id] = Key::of_bytes({details_[id].long_bytes.get(), bytes.size()});
  }
  place({hash, id});
  return id;
}

void KeyTable::place(Slot slot) {
  const size_t mask = slots_.size() - 1;
  size_t at = slot.hash & mask;
  while (slots_[at].id != kNoId) at = (at + 1) & mask;
  slots_[at] = slot;
}

void KeyTable::sweep() {
  if (changes_ && changes_->is_mostly_outdated()) changes_.reset();
  // Long keys are freed far more quickly in about the order in which they were allocated.
  if (unheld_.size() > kCachedSlots && keys_[unheld_.front()].is_view())
    boost::sort::pdqsort_branchless(unheld_.begin(), unheld_.end());
  constexpr size_t kAhead = 8;
  for (size_t i = 0; i < unheld_.size(); ++i) {
    if (i + kAhead < unheld_.size())
      __builtin_prefetch(&slots_[details_[unheld_[i + kAhead]].hash & (slots_.size() - 1)]);
    if (details_[unheld_[i]].holds == 0) erase(unheld_[i]);
  }
  unheld_.clear();
}

void KeyTable::erase(KeyId id) {
  if (changes_) changes_->note_erased(id, details_[id].hash, keys_[id].unpadded());
  const size_t mask = slots_.size() - 1;
  size_t hole = details_[id].hash & mask;
  while (slots_[hole].id != id) hole = (hole + 1) & mask;
  // Pull back each later slot whose probe passed the hole, so that no tombstone is needed.
  for (size_t at = (hole + 1) & mask; slots_[at].id != kNoId; at = (at + 1) & mask) {
    if (((at - slots_[at].hash) & mask) >= ((at - hole) & mask)) {
      slots_[hole] = slots_[at];
      hole = at;
    }
  }
  slots_[hole] = {};
  free_details(id);
  free_ids_.push_back(id);
}

void KeyTable::free_details(KeyId id) {
  if (details_[id].long_bytes) HeapMeter::note_freed(keys_[id].bytes().size());
  details_[id] = {.holds = kFreed};
}

}  // namespace windrow
