// What is saved for a key: how many of its rows are held back, and for each in the order of time
// and then of input its time, its own session's end and its state. Then
//
//   trailing   its SlidingQueue, whose positions are times
//   capped     how many sessions it has, and for each in time order its start, its end, when it
//              closes, when it fires, and its state

#include "window/ordered_operators.h"

#include <algorithm>

#include "window/by_key.h"
#include "window/deadlines.h"
#include "window/pool.h"
#include "window/reorder_buffer.h"
#include "window/sliding_queue.h"

namespace windrow {
namespace {

/// No event is behind the watermark that it meets, so nothing that was due earlier can change. All
/// of a batch's events are therefore held back first, and time passes once, at its end.
class OrderedOperator : public WindowOperator {
 public:
  OrderedOperator(const Windowing& windowing, Aggregates aggregates)
      : WindowOperator(aggregates), windowing_(windowing) {}

 protected:
  /// Does one piece of what `watermark` allows, or returns false if nothing is left.
  virtual bool advance(Instant watermark) = 0;

  /// As `key_saver` and `load_key`, for all but the rows that are held back.
  virtual KeySaver window_saver() = 0;
  virtual void load_windows(KeyId key, Loader& loader) = 0;

  const Windowing& windowing_;
  ReorderBuffer held_back_;  ///< Each row in it holds its key.

 private:
  size_t add_events(size_t first) final {
    new_states_.clear();
    for (size_t at = first; at < steps_.events.size(); ++at) {
      const Interval own = windowing_.own_session(steps_, steps_.events[at]);
      new_states_.push_back(states_.create());
      keys_.hold(event_keys_[at]);
      held_back_.add({own.start, own.end, new_states_.back(), event_keys_[at]});
    }
    states_.add_all(new_states_, steps_.events.subspan(first));
    held_back_.seal();
    return steps_.events.size();
  }

  bool fire_before(size_t row) final {
    return row == steps_.rows && advance(steps_.watermarks[row]);
  }

  KeySaver key_saver() final {
    return [this, held = ByKey(held_back_.rows(), keys_.id_limit()), save_windows = window_saver()](
               KeyId key, Saver& saver) mutable {
      const std::span rows = held[key];
      if (rows.size() > 1) std::ranges::stable_sort(rows, {}, &ReorderBuffer::Row::time);
      saver(rows.size());
      for (const ReorderBuffer::Row& row : rows) {
        saver(row.time, row.session_end);
        states_.save(row.state, saver);
      }
      save_windows(key, saver);
    };
  }

  void load_key(KeyId key, Loader& loader) final {
    for (size_t left = loader.next_count(); left > 0; --left) {
      ReorderBuffer::Row row{.key = key};
      loader(row.time, row.session_end);
      Loader::require(windowing_.usable_times().contains(row.time) && row.time <= row.session_end);
      row.state = states_.load(loader);
      keys_.hold(key);
      held_back_.add(row);
    }
    load_windows(key, loader);
  }

  void finish_loading() final { held_back_.seal(); }

  std::vector<State> new_states_;
};

class TrailingOperator final : public OrderedOperator {
 public:
  using OrderedOperator::OrderedOperator;

 private:
  /// A key that has rows in reach.
  struct Trail {
    SlidingQueue queue;
    Alarm alarm;  ///< For when its last row is out of reach.
    KeyId key;
  };

  void resize_keys(size_t id_limit) override { trails_.resize(id_limit); }

  bool advance(Instant watermark) override {
    if (!held_back_.has_row_before(watermark)) {
      forget_by(watermark);
      return false;
    }
    const Instant time = held_back_.first().time;
    const Instant out_of_reach = time + windowing_.length();
    forget_by(time);
    found_.clear();
    while (held_back_.has_row_before(time + 1)) {
      const ReorderBuffer::Row row = held_back_.take_first();
      Trail& trail = trail_of(row.key);
      if (trail.alarm.time != out_of_reach) found_.push_back(&trail);
      deadlines_.set(trail, out_of_reach);
      trail.queue.push(row.state, out_of_reach - 1, states_);
      keys_.release(row.key);
    }
    if (found_.size() > 1) {
      std::ranges::sort(found_, [&](Trail* a, Trail* b) { return keys_[a->key] < keys_[b->key]; });
    }
    for (Trail* trail : found_) {
      trail->queue.slide_to(time, false, states_);
      begin_result({time - windowing_.length(), time}, keys_[trail->key]);
      trail->queue.finish(states_);
    }
    return true;
  }

  Trail& trail_of(KeyId key) {
    if (trails_[key] == nullptr) {
      trails_[key] = &pool_.take();
      trails_[key]->key = key;
      keys_.hold(key);
    }
    return *trails_[key];
  }

  void forget_by(Instant time) {
    if (!deadlines_.may_be_due(time)) return;
    found_.clear();
    deadlines_.take_due(time, found_);
    for (Trail* trail : found_) {
      trail->queue.clear(states_);
      trails_[trail->key] = nullptr;
      keys_.release(trail->key);
      pool_.give_back(*trail);
    }
  }

  KeySaver window_saver() override {
    return [this, none = SlidingQueue()](KeyId key, Saver& saver) {
      (trails_[key] != nullptr ? trails_[key]->queue : none).save(states_, saver);
    };
  }

  void load_windows(KeyId key, Loader& loader) override {
    SlidingQueue queue;
    queue.load(states_, loader);
    if (queue.empty()) return;
    Trail& trail = trail_of(key);
    trail.queue = std::move(queue);
    deadlines_.set(trail, shift(trail.queue.last_position(), 1));
  }

  Pool<Trail> pool_;
  std::vector<Trail*> trails_;  ///< By key.
  Deadlines<Trail, &Trail::alarm> deadlines_;
  std::vector<Trail*> found_;
};

class CappedSessionOperator final : public OrderedOperator {
 public:
  using OrderedOperator::OrderedOperator;

 private:
  struct Session {
    Interval bounds;  ///< As shown.
    Instant closes;   ///< The first time that no longer joins it.
    Alarm alarm;
    State state;
    KeyId key;
  };

  void resize_keys(size_t id_limit) override { current_.resize(id_limit); }

  bool advance(Instant watermark) override {
    // A session waits for the rows before its end, so whichever is earlier goes first.
    const bool has_row = held_back_.has_row_before(watermark);
    if (deadlines_.may_be_due(has_row ? held_back_.first().time : watermark)) {
      fire_earliest();
      return true;
    }
    if (has_row) apply(held_back_.take_first());
    return has_row;
  }

  void apply(const ReorderBuffer::Row& row) {
    Session*& session = current_[row.key];
    if (session == nullptr || row.time >= session->closes) {
      session = &pool_.take();
      *session = {{row.time, row.time}, row.time, {}, row.state, row.key};
    } else {
      states_.merge(session->state, row.state);
      states_.release(row.state);
      keys_.release(row.key);
    }
    const Instant cap = cap_of(*session);
    const Instant shown_end = windowing_.shown({row.time, row.session_end}).end;
    session->closes = std::clamp(row.session_end, session->closes, cap);
    session->bounds.end = std::clamp(shown_end, session->bounds.end, cap);
    deadlines_.set(*session, session->bounds.end + (row.session_end - shown_end));
  }

  Instant cap_of(const Session& session) const {
    return shift(session.bounds.start, windowing_.max_length());
  }

  void fire_earliest() {
    found_.clear();
    deadlines_.take_due(deadlines_.earliest(), found_);
    sort_as_results(found_);
    for (Session* session : found_) {
      begin_result(session->bounds, keys_[session->key]);
      states_.finish_and_release(session->state);
      if (current_[session->key] == session) current_[session->key] = nullptr;
      keys_.release(session->key);
      pool_.give_back(*session);
    }
  }

  KeySaver window_saver() override {
    // One that has reached its cap may still wait when its key's next begins.
    std::vector<Session> all;
    deadlines_.for_each([&](const Session& session) { all.push_back(session); });
    return [this, open = ByKey(all, keys_.id_limit())](KeyId key, Saver& saver) mutable {
      std::ranges::sort(open[key], {}, [](const Session& one) { return one.bounds.start; });
      saver(open[key].size());
      for (const Session& session : open[key]) {
        saver(session.bounds.start, session.bounds.end, session.closes, session.alarm.time);
        states_.save(session.state, saver);
      }
    };
  }

  void load_windows(KeyId key, Loader& loader) override {
    for (size_t left = loader.next_count(); left > 0; --left) {
      Session& session = pool_.take();
      loader(session.bounds.start, session.bounds.end, session.closes);
      Loader::require(std::max(session.bounds.end, session.closes) <= cap_of(session));
      deadlines_.set(session, loader.next<Instant>());
      session.state = states_.load(loader);
      session.key = key;
      keys_.hold(key);
      current_[key] = &session;
    }
  }

  Pool<Session> pool_;
  std::vector<Session*> current_;  ///< By key: its newest session, until that fires.
  Deadlines<Session, &Session::alarm> deadlines_;
  std::vector<Session*> found_;
};

}  // namespace

std::unique_ptr<WindowOperator> make_trailing_operator(const Windowing& windowing,
                                                       Aggregates aggregates) {
  return std::make_unique<TrailingOperator>(windowing, aggregates);
}

std::unique_ptr<WindowOperator> make_capped_session_operator(const Windowing& windowing,
                                                             Aggregates aggregates) {
  return std::make_unique<CappedSessionOperator>(windowing, aggregates);
}

}  // namespace windrow
