#pragma once

#include <array>
#include <bit>

#include "base/counted.h"
#include "time/instant.h"

namespace windrow {

/// A priority queue of entries by their `time`, for a clock that moves forward.
///
/// An entry lies in the bucket of the highest bit in which its time differs from the clock. When
/// the clock moves, the lower buckets are due as they are, and only one bucket is split. So entries
/// are never compared with one another, and taking many at once costs little for each.
template <class Entry>
class RadixHeap {
 public:
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  /// The least time of any entry, or kAfterTime.
  Instant earliest() const { return earliest_; }

  void push(const Entry& entry) {
    const int index = bucket_of(entry.time);
    Bucket& bucket = buckets_[index];
    bucket.entries.push_back(entry);
    bucket.earliest = std::min(bucket.earliest, entry.time);
    earliest_ = std::min(earliest_, entry.time);
    filled_ |= __uint128_t{1} << index;
    ++size_;
  }

  /// Moves the entries that are due by `now` to the end of `due`, in no particular order.
  void take_until(Instant now, CountedVector<Entry>& due) {
    const int last = bucket_of(now);
    clock_ = std::max(clock_, now);
    // An entry that stays goes to a lower bucket, unless the clock has stood still.
    for (int index = lowest(filled_); index <= last; index = lowest(filled_, index + 1))
      take_from(index, due, [&](const Entry& entry) { return entry.time <= now; });
    find_earliest();
  }

  /// Calls `is_dropped` once for each entry.
  void erase_if(const auto& is_dropped) {
    CountedVector<Entry> dropped;
    for (int index = 0; index < kBuckets; ++index) take_from(index, dropped, is_dropped);
    find_earliest();
  }

  /// Calls `visit` for each entry, in no particular order.
  void for_each(const auto& visit) const {
    for (const Bucket& bucket : buckets_) std::ranges::for_each(bucket.entries, visit);
  }

 private:
  static constexpr int kBuckets = 65;

  struct Bucket {
    CountedVector<Entry> entries;
    Instant earliest = kAfterTime;
  };

  /// Bucket 0 has the times that the clock has reached.
  int bucket_of(Instant time) const {
    return time <= clock_ ? 0 : std::bit_width(static_cast<uint64_t>(time ^ clock_));
  }

  /// The first bucket from `from` on whose bit is set, or a number beyond all buckets.
  static int lowest(__uint128_t bits, int from = 0) {
    const auto low = static_cast<uint64_t>(bits >> from);
    if (low != 0) return from + std::countr_zero(low);
    return bits >> from != 0 ? kBuckets - 1 : kBuckets;
  }

  /// Empties a bucket into `taken`, and files again the entries that are not taken.
  void take_from(int index, CountedVector<Entry>& taken, const auto& is_taken) {
    std::swap(moving_, buckets_[index].entries);
    buckets_[index].earliest = kAfterTime;
    filled_ &= ~(__uint128_t{1} << index);
    size_ -= moving_.size();
    for (const Entry& entry : moving_) is_taken(entry) ? taken.push_back(entry) : push(entry);
    constexpr size_t kMostKept = 1024;  // Otherwise every bucket would end up as large as any was.
    if (moving_.capacity() > kMostKept) moving_ = CountedVector<Entry>();
    moving_.clear();
  }

  void find_earliest() { earliest_ = empty() ? kAfterTime : buckets_[lowest(filled_)].earliest; }

  std::array<Bucket, kBuckets> buckets_;
  __uint128_t filled_ = 0;  ///< Has a bit for each bucket that is not empty.
  CountedVector<Entry> moving_;
  Instant clock_ = kBeforeTime;
  Instant earliest_ = kAfterTime;
  size_t size_ = 0;
};

}  // namespace windrow
