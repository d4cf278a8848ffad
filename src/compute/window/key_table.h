#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/counted.h"
#include "compute/window/key.h"
#include "compute/window/key_changes.h"

namespace windrow {

/// A small integer that identifies a key while it is in use. Ids are reused afterwards.
using KeyId = uint32_t;

/// Assigns ids to keys, and frees the keys whose reference count (`hold`, `release`) is zero.
///
/// It is a custom hash table because it looks up whole batches, with no branch for each key and
/// with hashes that other threads computed. The flat maps of libraries offer neither.
///
/// While a RecordStore has its keys, it notes which of them change: those that are looked up,
/// released or touched.
class KeyTable {
 public:
  /// The id in an empty slot. It has a key that matches no other, so it needs no test of its own.
  static constexpr KeyId kNoId = 0;

  KeyTable();
  KeyTable(const KeyTable&) = delete;
  KeyTable& operator=(const KeyTable&) = delete;
  ~KeyTable();

  /// Sets `ids[i]` to the id of `keys[i]`, adding new keys. A new key must be held before `sweep`.
  void look_up(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids);

  /// The same, but it adds no key, and gives kNoId for one that is not there.
  void find(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids) const;

  const Key& operator[](KeyId id) const { return keys_[id]; }

  uint32_t hash_of(KeyId id) const { return details_[id].hash; }

  void prefetch(KeyId id) const {
    __builtin_prefetch(&keys_[id]);
    __builtin_prefetch(&details_[id]);
  }

  /// Every id is below this.
  size_t id_limit() const { return keys_.size(); }
  size_t size() const { return keys_.size() - 1 - free_ids_.size(); }

  bool is_held(KeyId id) const { return details_[id].holds != 0 && details_[id].holds != kFreed; }
  uint32_t holds(KeyId id) const { return details_[id].holds; }
  void hold(KeyId id) { ++details_[id].holds; }
  void release(KeyId id) {
    touch(id);
    if (--details_[id].holds == 0) unheld_.push_back(id);
  }

  /// Frees the keys that nothing holds. Call it only after a batch, whose ids were all looked up at
  /// its start.
  void sweep();

  /// Call this when the state of a key changes, unless the batch also looks it up or releases it.
  void touch(KeyId id) {
    if (changes_) [[unlikely]]
      note_changed(id);
  }
  bool is_unsaved(KeyId id) const { return !changes_ || changes_->is_unsaved(id); }
  /// For saving and loading. It is null while changes are not noted.
  std::unique_ptr<KeyChanges>& changes() { return changes_; }

 private:
  static constexpr uint32_t kFreed = ~uint32_t{0};

  struct Slot {
    uint32_t hash = 0;
    KeyId id = kNoId;
  };
  struct Details {
    uint32_t hash = 0;
    uint32_t holds = 0;  ///< The reference count, or kFreed.
    std::unique_ptr<char[]> long_bytes;
  };

  void find_each(const Key* keys, const uint32_t* hashes, std::span<KeyId> ids,
                 const auto& if_missing) const;
  KeyId find(const Key& key, uint32_t hash) const;
  KeyId insert(const Key& key, uint32_t hash);
  void note_changed(KeyId id);
  void place(Slot slot);
  void erase(KeyId id);
  void free_details(KeyId id);

  CountedVector<Slot> slots_;  ///< Linear probing; a power of two in size.
  CountedVector<Key> keys_;
  CountedVector<Details> details_;
  CountedVector<KeyId> free_ids_;
  CountedVector<KeyId> unheld_;
  std::unique_ptr<KeyChanges> changes_;
};

}  // namespace windrow
