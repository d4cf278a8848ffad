#pragma once

#include <boost/intrusive/set.hpp>

#include <algorithm>

#include "base/saved.h"
#include "time/instant.h"

namespace windrow {

/// The base of anything that a SessionSet holds.
struct SessionLink
    : boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>,
                                      boost::intrusive::optimize_size<true>> {
  /// The bounds may be widened in place, as long as they then overlap no others in the set.
  Interval bounds{};

  friend bool operator<(const SessionLink& a, const SessionLink& b) {
    return a.bounds.start < b.bounds.start;
  }
};

constexpr bool overlap(Interval a, Interval b) { return a.start < b.end && b.start < a.end; }

constexpr Interval cover(Interval a, Interval b) {
  return {std::min(a.start, b.start), std::max(a.end, b.end)};
}

/// One key's open sessions, or its slices, which never overlap. It is a tree because a file that is
/// out of order can have any number of them open, but the newest is found at once.
template <class Session>
class SessionSet {
 public:
  /// Sets `found` to the sessions that overlap `window`, in time order.
  void find_overlapping(Interval window, auto& found) {
    found.clear();
    if (sessions_.empty()) return;
    Session& newest = *sessions_.rbegin();
    if (newest.bounds.start <= window.start) {
      if (overlap(newest.bounds, window)) found.push_back(&newest);
      return;
    }
    for (auto at = sessions_.lower_bound(window.start, kEndsBy);
         at != sessions_.end() && overlap(at->bounds, window); ++at) {
      found.push_back(&*at);
    }
  }

  /// The session that holds `time`, or null.
  Session* find(Instant time) {
    if (sessions_.empty()) return nullptr;
    Session* found = &*sessions_.rbegin();
    if (time < found->bounds.start) found = &*sessions_.lower_bound(time, kEndsBy);
    return found->bounds.contains(time) ? found : nullptr;
  }

  /// The latest session, or null.
  Session* newest() { return sessions_.empty() ? nullptr : &*sessions_.rbegin(); }

  void prefetch() const { __builtin_prefetch(sessions_.root().pointed_node()); }

  /// Iterates in time order.
  auto begin() const { return sessions_.begin(); }
  auto end() const { return sessions_.end(); }
  /// Takes linear time.
  size_t size() const { return sessions_.size(); }

  /// Reads the start and the end of a session that must come after all in the set.
  Interval load_next_bounds(Loader& loader) const {
    Interval bounds{};
    loader(bounds.start, bounds.end);
    Loader::require(bounds.start < bounds.end &&
                    (sessions_.empty() || sessions_.rbegin()->bounds.end <= bounds.start));
    return bounds;
  }

  void insert(Session& session) { sessions_.insert(sessions_.end(), session); }
  void erase(Session& session) { sessions_.erase(sessions_.iterator_to(session)); }

 private:
  static constexpr auto kEndsBy = [](const Session& session, Instant time) {
    return session.bounds.end <= time;
  };

  boost::intrusive::set<Session, boost::intrusive::constant_time_size<false>> sessions_;
};

}  // namespace windrow
