#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/buffer.h"

namespace windrow {

/// Up to this many items are sorted by insertion.
constexpr size_t kFewToSort = 32;

/// A stable sort that is quick if each item is near its place.
template <class Item>
void insertion_sort(std::span<Item> items, const auto& is_less) {
  for (size_t next = 1; next < items.size(); ++next) {
    if (!is_less(items[next], items[next - 1])) continue;
    const Item item = items[next];
    size_t at = next;
    for (; at > 0 && is_less(item, items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

/// Copies `items` to `sorted` in the order of their member `kKey`, a signed 64-bit number. Equal
/// ones keep their order. Keys such as times are spread about evenly, so with as many buckets as
/// items, few comparisons remain. A crowded bucket is split in the same way.
template <auto kKey, class Item>
void bucket_sort(std::span<const Item> items, Item* sorted) {
  const auto is_less = [](const Item& a, const Item& b) { return a.*kKey < b.*kKey; };
  if (items.size() <= kFewToSort || std::ranges::is_sorted(items, is_less)) {
    std::ranges::copy(items, sorted);
    return insertion_sort(std::span(sorted, items.size()), is_less);
  }
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  for (const Item& item : items) {
    least = std::min(least, item.*kKey);
    greatest = std::max(greatest, item.*kKey);
  }
  // More buckets than this would not stay in the cache.
  const size_t buckets = items.size() > 65536 ? 1024 : 2 * items.size();
  const uint64_t range = static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
  const auto coarseness = std::bit_width(range / buckets);
  const auto bucket_of = [&](const Item& item) {
    return (static_cast<uint64_t>(item.*kKey) - static_cast<uint64_t>(least)) >> coarseness;
  };
  std::vector<uint32_t> places((range >> coarseness) + 2);
  for (const Item& item : items) ++places[bucket_of(item) + 1];
  const uint32_t fullest = std::ranges::max(places);
  std::partial_sum(places.begin(), places.end(), places.begin());
  for (const Item& item : items) sorted[places[bucket_of(item)]++] = item;
  if (coarseness == 0) return;

  Buffer<Item> crowded;
  for (size_t bucket = 0, begin = 0; fullest > kFewToSort && begin < items.size();
       begin = places[bucket++]) {
    if (places[bucket] - begin <= kFewToSort) continue;
    crowded.assign(sorted + begin, sorted + places[bucket]);
    bucket_sort<kKey>(std::span<const Item>(crowded), sorted + begin);
  }
  insertion_sort(std::span(sorted, items.size()), is_less);
}

}  // namespace windrow
