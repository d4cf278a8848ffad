#pragma once

#include <boost/container/small_vector.hpp>

#include "base/counted_hash.h"
#include "compute/window/windowing.h"
#include "exec/micro_batch.h"

namespace windrow {

/// Finds the earliest start that a window's result may still have. For sessions it follows their
/// bounds ahead of the shards, so that the answer is known for each move of the watermark.
class ResultStarts {
 public:
  explicit ResultStarts(const Windowing& windowing) : windowing_(windowing) {}

  /// Call this for each admitted micro-batch, before asking about its watermarks.
  void note(const MicroBatch& micro_batch);
  /// No result that comes after `watermark` starts before this. The watermark must never decrease.
  Instant earliest(Instant watermark);

  size_t bytes() const { return bytes_; }
  void save(Saver& saver) const;
  void load(Loader& loader);

 private:
  /// Keys with one hash count as one key, which can only hold the watermark back for longer.
  struct Session {
    Instant end;
    uint32_t hash;
  };
  using ByStart = std::multimap<Instant, Session, std::less<>,
                                CountingAllocator<std::pair<const Instant, Session>>>;

  void add(uint32_t hash, Interval bounds, Instant closed_by);
  Instant earliest_session(Instant closed_by);

  const Windowing& windowing_;
  Interval known_during_{};  ///< On a grid, the latest answer holds for these times.
  Instant known_ = kBeforeTime;
  ByStart sessions_;  ///< A closed session stays here until it is the first.
  CountedHashMap<uint32_t, boost::container::small_vector<ByStart::iterator, 1>> open_;
  size_t bytes_ = 0;
};

}  // namespace windrow
