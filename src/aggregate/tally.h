#pragma once

#include <boost/container/static_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <memory>

#include "aggregate/value_key.h"

namespace windrow {

/// How often each value occurs. One that does not has no entry.
using ValueCounts = boost::unordered_flat_map<ValueKey, int64_t, ValueKey::Hash>;

/// Counts values. The first few are only written down, because most slices never get more.
class Tally {
 public:
  /// A copy of `key` is kept if need be.
  void add(const ValueKey& key, int64_t times) {
    if (!counts_ && times == 1 && few_.size() < few_.capacity()) {
      few_.push_back(key);
    } else {
      counts()[key] += times;
    }
  }

  /// Calls `visit(key, times)`, in no order and perhaps more than once for a key.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const ValueKey& key : few_) visit(key, 1);
    if (!counts_) return;
    for (const auto& [key, times] : *counts_) visit(key, times);
  }

  size_t distinct() const {
    if (counts_) return counts_->size();
    return std::ranges::count_if(
        few_, [&](const ValueKey& key) { return &*std::ranges::find(few_, key) == &key; });
  }

  void clear() {
    few_.clear();
    counts_.reset();
  }

 private:
  ValueCounts& counts() {
    if (!counts_) [[unlikely]] {
      counts_ = std::make_unique<ValueCounts>(2 * few_.capacity());
      for (ValueKey& key : few_) ++(*counts_)[std::move(key)];
      few_.clear();
    }
    return *counts_;
  }

  std::unique_ptr<ValueCounts> counts_;
  boost::container::static_vector<ValueKey, 16> few_;  ///< Empty once there are `counts_`.
};

}  // namespace windrow
