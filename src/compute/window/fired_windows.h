#pragma once

#include <string>

#include "base/counted.h"
#include "compute/window/windowing.h"

namespace windrow {

/// The windows that fired while the inputs were idle, and have received no row since. Such a window
/// has no new result when the watermark reaches its end.
class FiredWindows {
 public:
  explicit FiredWindows(const Windowing& windowing) : windowing_(windowing) {}

  bool empty() const { return by_key_.empty(); }
  /// A row at this time or later is in none of the windows.
  Instant horizon() const { return horizon_; }

  /// Returns false if the window was there already.
  bool insert(const Key& key, Interval window);
  /// Returns false if the window was not there.
  bool erase(const Key& key, Interval window);

  /// Erases the windows that a row changes, and returns one of them. `own` is the row's own
  /// session, and `watermark` is the watermark when the row arrives.
  std::optional<Interval> erase_changed_by(const Key& key, Interval own, Instant watermark);

  /// Erases capped sessions that the watermark has passed. An earlier row can change where such a
  /// session is cut, so that no result with the same bounds ever erases it.
  void erase_expired(Instant watermark);

  void save(Saver& saver) const;
  /// Adds the saved windows of the keys in `own`.
  void load(Loader& loader, HashRange own);

 private:
  /// On a grid, a span is the last and the first number of consecutive windows, so that the empty
  /// windows of a long pause take no room. Otherwise it is one window's end and start.
  using Span = std::pair<int64_t, int64_t>;
  using Spans = CountedSet<Span>;

  Instant due(const Span& span) const {
    return span.first + (windowing_.waits_beyond_end() ? 1 : 0);
  }
  bool changes_later_windows() const { return !windowing_.series_function().empty(); }
  bool is_changed_by(const Span& span, Interval own) const;
  /// Erases the window numbers from `first` to `last`, and returns the first that was present.
  static std::optional<WindowIndex> erase_numbers(Spans& spans, WindowIndex first,
                                                  WindowIndex last);

  const Windowing& windowing_;
  CountedMap<std::string, Spans> by_key_;  ///< No key's set is empty.
  Instant horizon_ = kBeforeTime;
};

}  // namespace windrow
