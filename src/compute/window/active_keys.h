#pragma once

#include <span>

#include "compute/window/key_table.h"

namespace windrow {

/// The keys that have a result in the next window. They are kept in result order, so a firing sorts
/// only the newly added keys.
class ActiveKeys {
 public:
  struct Entry {
    Key key;
    KeyId id;
    bool operator<(const Entry& other) const { return key < other.key; }
  };

  bool empty() const { return entries_.empty(); }
  /// The entries, sorted except for those added since the last `sort`.
  std::span<const Entry> all() const { return entries_; }

  void add(const Key& key, KeyId id) { entries_.push_back({key, id}); }

  void sort();

  /// Calls `stays(entry)` for each entry in order, and drops it if that is false. Call `sort`
  /// first.
  void keep_if(const auto& stays) {
    size_t kept = 0;
    for (const Entry& entry : entries_) {
      if (stays(entry)) entries_[kept++] = entry;
    }
    entries_.resize(kept);
    sorted_ = kept;
  }

 private:
  CountedVector<Entry> entries_;
  size_t sorted_ = 0;
};

}  // namespace windrow
