#pragma once

#include <algorithm>
#include <vector>

#include "base/records.h"

namespace windrow {

/// Writes the records of a KeyTable's keys, and knows which keys have changed since.
class KeyChanges {
 public:
  explicit KeyChanges(RecordWriter writer) : writer_(std::move(writer)) {}

  /// True if the key's record is missing or outdated.
  bool is_unsaved(uint32_t id) const { return id >= sizes_.size() || !is_current(sizes_[id]); }
  /// True if so little is left of what was saved that it is better to save all keys again.
  bool is_mostly_outdated() const { return current_bytes_ <= saved_bytes_ / 4; }
  bool is_stored() const { return writer_.is_stored(); }
  bool is_intact() const { return writer_.is_intact(); }

  void note_changed(uint32_t id) {
    uint32_t& size = size_of(id);
    if ((size & kChanged) != 0) return;
    current_bytes_ -= size;
    size |= kChanged;
    changed_.push_back(id);
  }
  /// The key must have been noted as changed.
  void note_erased(uint32_t id, uint32_t hash, std::string_view key) {
    if (std::exchange(sizes_[id], kChanged) != kChanged) writer_.erase(hash, key);
  }
  /// Notes that the table has this record for the key.
  void note_saved(uint32_t id, const KeyRecord& record) {
    current_bytes_ += size_of(id) = std::min<size_t>(record.size(), kChanged - 1);
    saved_bytes_ = current_bytes_;
  }

  /// The ids that were noted as changed, in order. Each must be given to `put` unless it is free.
  std::vector<uint32_t> take_changed();
  void put(uint32_t id, const KeyRecord& record) {
    writer_.put(record);
    note_saved(id, record);
  }
  std::string save() { return writer_.save(saved_bytes_ = current_bytes_); }

 private:
  static constexpr uint32_t kChanged = uint32_t{1} << 31;

  static bool is_current(uint32_t size) { return size != 0 && (size & kChanged) == 0; }
  uint32_t& size_of(uint32_t id) {
    if (id >= sizes_.size()) sizes_.resize(id + 1);
    return sizes_[id];
  }

  RecordWriter writer_;
  /// By id: the size of its key's record or 0 for none, plus kChanged if it is in `changed_`.
  std::vector<uint32_t> sizes_;
  std::vector<uint32_t> changed_;
  uint64_t saved_bytes_ = 0;
  uint64_t current_bytes_ = 0;  ///< The part of `saved_bytes_` whose keys have not changed.
};

}  // namespace windrow
