#include <map>

#include "engine/reference/windows.h"

namespace windrow::reference {
namespace {

/// Works out a key's windows afresh from all its rows, and gives those that have just come due.
/// No row that is still to come can change them, since it would be late.
class OrderedWindows final : public Windows {
 public:
  OrderedWindows(const WindowShape& shape, const Bounds& bounds, Sights& sights)
      : shape_(shape), bounds_(bounds), sights_(sights) {}

  bool misses(const Event& event, Interval /*window*/, const Moment& now) const override {
    return event.time < now.watermark;
  }

  std::vector<Pane> add(const Key& key, const Event& event,
                        const std::vector<Interval>& /*windows*/, const Moment& /*now*/) override {
    std::vector<Event>& events = events_[key];
    events.insert(std::ranges::upper_bound(events, event.time, {}, &Event::time), event);
    return {};
  }

  std::vector<Pane> move_time(const Moment& before, const Moment& now) override {
    std::vector<Pane> panes;
    for (const auto& [key, events] : events_) {
      for (const Span& span : shape_.max_length ? sessions(events) : trailing_windows(events)) {
        if (bounds_.comes_due(span.bounds, before, now)) {
          panes.push_back({key, span.bounds, held_by(span, events), now});
        }
      }
    }
    return panes;
  }

  std::vector<Pane> pause(const Moment& now, Instant time) override {
    Moment then = now;
    then.watermark = time;
    return move_time(now, then);
  }

 private:
  /// A window that holds the rows from `first` up to `until`.
  struct Span {
    Interval bounds;
    Instant first;
    Instant until;
  };

  static std::vector<Event> held_by(const Span& span, const std::vector<Event>& events) {
    return {std::ranges::lower_bound(events, span.first, {}, &Event::time),
            std::ranges::lower_bound(events, span.until, {}, &Event::time)};
  }

  std::vector<Span> trailing_windows(const std::vector<Event>& events) const {
    std::vector<Span> spans;
    for (const Event& event : events) {
      if (!spans.empty() && spans.back().bounds.end == event.time) continue;
      const Interval window = bounds_.opened_by(event).front();
      spans.push_back({window, window.start + 1, window.end + 1});
    }
    return spans;
  }

  std::vector<Span> sessions(const std::vector<Event>& events) {
    std::vector<Span> spans;
    for (const Event& event : events) {
      const Interval own = bounds_.opened_by(event).front();
      if (spans.empty() || event.time >= spans.back().until) spans.push_back({own, event.time});

      Span& session = spans.back();
      const Instant cap = session.first + shape_.max_length->nanos;
      if (own.end > cap) sights_.insert("session capped");
      session.bounds.end = std::min(std::max(session.bounds.end, own.end), cap);
      session.until = std::min(bounds_.due(session.bounds), cap);
    }
    return spans;
  }

  const WindowShape& shape_;
  const Bounds& bounds_;
  Sights& sights_;
  std::map<Key, std::vector<Event>> events_;  ///< In time order.
};

}  // namespace

std::unique_ptr<Windows> make_ordered_windows(const WindowShape& shape, const Bounds& bounds,
                                              Sights& sights) {
  return std::make_unique<OrderedWindows>(shape, bounds, sights);
}

}  // namespace windrow::reference
