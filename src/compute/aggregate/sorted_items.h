#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <span>

#include "base/counted.h"

namespace windrow {

/// The items of a sliding window's slices, in order. No two are equal. A change may move them all,
/// which costs less than the result that lists them all.
template <class Item>
class SortedItems {
 public:
  std::span<const Item> all() const { return items_; }

  void insert(std::span<const Item> more) {
    const auto added = items_.insert(items_.end(), more.begin(), more.end());
    if (added == items_.end()) return;
    boost::sort::pdqsort_branchless(added, items_.end());
    std::inplace_merge(std::upper_bound(items_.begin(), added, *added), added, items_.end());
  }

  /// All of `gone` must be among the items.
  void erase(std::span<const Item> gone) {
    if (gone.empty()) return;
    const auto [least, greatest] = std::minmax_element(gone.begin(), gone.end());
    auto first = std::lower_bound(items_.begin(), items_.end(), *least);
    const auto end = std::upper_bound(first, items_.end(), *greatest);
    if (end - first > std::ssize(gone)) {  // Other slices have items among these.
      std::vector<Item> sorted(gone.begin(), gone.end());
      std::sort(sorted.begin(), sorted.end());
      first = std::remove_if(first, end, [&](const Item& item) {
        return std::binary_search(sorted.begin(), sorted.end(), item);
      });
    }
    items_.erase(first, end);
  }

 private:
  CountedVector<Item> items_;
};

}  // namespace windrow
