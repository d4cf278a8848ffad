#pragma once

#include <algorithm>
#include <ranges>

#include "base/counted.h"
#include "time/instant.h"

namespace windrow {

/// One key's slices in time order, where nearly all are added at the end and taken from the front.
/// A `Slice` has `bounds`.
template <class Slice>
class SliceList {
 public:
  /// The slices in time order.
  auto all() const {
    return entries() | std::views::transform([](const Entry& one) -> Slice& { return *one.slice; });
  }

  /// The slice that begins at `start`, or null.
  Slice* find(Instant start) const {
    const auto found = first_from(start);
    return found != entries_.end() && found->start == start ? found->slice : nullptr;
  }

  /// Sets `found` to the slices of `window`, in time order.
  void find_within(Interval window, auto& found) const {
    found.clear();
    for (auto at = first_from(window.start); at != entries_.end() && at->start < window.end; ++at)
      found.push_back(at->slice);
  }

  void insert(Slice& slice) {
    entries_.insert(first_from(slice.bounds.start), {slice.bounds.start, &slice});
  }

  void erase(const Slice& slice) {
    const auto first = entries_.begin() + head_++;
    const auto found = std::ranges::find(first, entries_.end(), &slice, &Entry::slice);
    std::move_backward(first, found, found + 1);
    if (2 * head_ < std::ssize(entries_)) return;
    entries_.erase(entries_.begin(), entries_.begin() + std::exchange(head_, 0));
  }

 private:
  struct Entry {
    Instant start;
    Slice* slice;
  };

  auto entries() const { return std::ranges::subrange(entries_.begin() + head_, entries_.end()); }
  auto first_from(Instant start) const {
    if (entries_.empty() || entries_.back().start < start) return entries_.end();
    return std::ranges::lower_bound(entries(), start, {}, &Entry::start);
  }

  CountedVector<Entry> entries_;
  ptrdiff_t head_ = 0;  ///< The entries before this have been erased.
};

}  // namespace windrow
