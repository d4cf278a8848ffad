#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <queue>
#include <string>
#include <vector>

#include "window/key.h"

namespace windrow {

/// Remembers values for as long as a window that saw them is open.
class Deduper {
 public:
  bool has_seen(const Key& value, Instant watermark) {
    for (; !expiries_.empty() && expiries_.top().first <= watermark; expiries_.pop()) {
      seen_.erase(expiries_.top().second);
    }
    return seen_.contains(std::string(compact(value)));
  }

  /// `value` must not have been seen. Nulls, like missing ids, are never the same as each other.
  void remember(const Key& value, Instant expiry) {
    if (value == Key{}) return;
    seen_.emplace(compact(value));
    if (expiry != kAfterTime) expiries_.emplace(expiry, compact(value));
  }

 private:
  /// Without its padding, most values fit in a string with no allocation.
  static std::string_view compact(const Key& value) {
    const std::string_view bytes = value.bytes();
    return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  }

  using Expiry = std::pair<Instant, std::string>;
  boost::unordered_flat_set<std::string> seen_;
  std::priority_queue<Expiry, std::vector<Expiry>, std::greater<>> expiries_;
};

}  // namespace windrow
