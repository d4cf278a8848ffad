#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "compute/window/key_table.h"

namespace windrow {

/// Groups items by their `key` member. Items with the same key keep their order.
template <class Item>
class ByKey {
 public:
  explicit ByKey(std::vector<Item> items) : items_(std::move(items)) {
    std::ranges::stable_sort(items_, {}, &Item::key);
  }

  std::span<Item> operator[](KeyId key) {
    const auto found = std::ranges::equal_range(items_, key, {}, &Item::key);
    return {found.begin(), found.end()};
  }

 private:
  std::vector<Item> items_;
};

}  // namespace windrow
