// What is saved for a key: how many sessions it has, and for each in time order its start, its end
// as kept (see Windowing::own_session), its number of rows and its state.

#include "compute/window/operator_kinds.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "base/counted.h"
#include "base/invariant.h"
#include "compute/window/deadlines.h"
#include "compute/window/pool.h"
#include "compute/window/session_set.h"

namespace windrow {
namespace {

class SessionOperator final : public WindowOperator {
 public:
  SessionOperator(const Windowing& windowing, Aggregates aggregates)
      : WindowOperator(aggregates), windowing_(windowing) {}

  Instant next_due() const override { return deadlines_.earliest(); }

 private:
  struct Session : SessionLink {
    Alarm alarm;
    State state;
    uint64_t rows;
    KeyId key;
  };

  /// A session that is about to fire.
  struct Due {
    Instant end;
    Session* session;
  };
  static constexpr size_t kAhead = 8;

  void resize_keys(size_t id_limit) override { sessions_.resize(id_limit); }

  size_t add_events(size_t first) override {
    std::array<State, 256> targets;
    const auto events =
        steps_.events.subspan(first, std::min(targets.size(), steps_.events.size() - first));
    const KeyId* keys = &event_keys_[first];
    const Instant* times = &steps_.values.times[first];
    const Instant highest_watermark = steps_.watermarks[events.back()];
    size_t count = 0;
    for (; count < events.size(); ++count) {
      if (times[count] < highest_watermark && must_fire_before(first + count)) break;
      if (count + 2 * kAhead < events.size()) {
        __builtin_prefetch(&sessions_[keys[count + 2 * kAhead]]);
        sessions_[keys[count + kAhead]].prefetch();
      }
      const Interval window = windowing_.own_session(steps_, first + count);
      Session* joined = sessions_[keys[count]].newest();
      if (joined != nullptr && joined->bounds.contains(window.start)) {
        joined->bounds.end = std::max(joined->bounds.end, window.end);
      } else {
        sessions_[keys[count]].find_overlapping(window, found_);
        if (found_.size() > 1 && count > 0) break;  // A merge must come after the rows before it.
        joined = &join(keys[count], window);
      }
      Session& session = *joined;
      WINDROW_ASSERT(cover(session.bounds, window) == session.bounds,
                     "a session covers the window of each of its rows");
      targets[count] = session.state;
      ++session.rows;
      deadlines_.set(session, session.bounds.end);
    }
    states_.add_all(std::span(targets).first(count), first);
    return first + count;
  }

  /// Only a row behind the watermark can touch a session that is due, and sessions come out in the
  /// order of their ends whenever they fire. So most firings wait for the end of the batch.
  bool must_fire_before(size_t event) const {
    if (event == steps_.events.size()) return deadlines_.may_be_due(steps_.watermarks[steps_.rows]);
    const Instant watermark = steps_.watermarks[steps_.events[event]];
    return steps_.values.times[event] < watermark && deadlines_.may_be_due(watermark);
  }

  /// Merges `window` with the sessions in `found_`.
  Session& join(KeyId key, Interval window) {
    if (found_.empty()) return open(key, window);
    // Merges into the largest session, since some states grow with their rows.
    Session& largest = **std::ranges::max_element(found_, {}, &Session::rows);
    for (Session* other : found_) {
      window = cover(window, other->bounds);
      if (other == &largest) continue;
      states_.merge(largest.state, other->state);
      largest.rows += other->rows;
      states_.release(other->state);
      close(*other);
    }
    largest.bounds = window;
    return largest;
  }

  Session& open(KeyId key, Interval window) {
    Session& session = pool_.take();
    session.bounds = window;
    session.state = states_.create();
    session.rows = 0;
    session.key = key;
    sessions_[key].insert(session);
    keys_.hold(key);
    return session;
  }

  void close(Session& session) {
    deadlines_.cancel(session);
    sessions_[session.key].erase(session);
    keys_.release(session.key);
    pool_.give_back(session);
  }

  /// Takes all sessions that are due before `row` at once, and sorts them so that the first is
  /// last.
  void collect_due(size_t row) {
    found_.clear();
    deadlines_.take_due(steps_.watermarks[row], found_);
    due_.reserve(found_.size());
    for (Session* session : found_) due_.push_back({session->bounds.end, session});
    boost::sort::pdqsort_branchless(due_.begin(), due_.end(),
                                    [](const Due& a, const Due& b) { return a.end > b.end; });
  }

  bool fire_before(size_t row) override {
    if (due_.empty()) {
      if (!must_fire_before(next_event())) return false;
      collect_due(row);
    }
    found_.clear();
    for (; !due_.empty() && (found_.empty() || due_.back().end == found_[0]->bounds.end);
         due_.pop_back()) {
      if (due_.size() > kAhead) __builtin_prefetch(due_[due_.size() - 1 - kAhead].session);
      found_.push_back(due_.back().session);
    }
    if (found_.size() > 1) sort_as_results(found_);
    for (Session* session : found_) {
      WINDROW_ASSERT(session->bounds.end <= steps_.watermarks[steps_.rows],
                     "a session fires only when the watermark has reached its end");
      begin_result(windowing_.shown(session->bounds), keys_[session->key]);
      states_.finish_and_release(session->state);
      close(*session);
    }
    return true;
  }

  KeySaver key_saver() override {
    return [this](KeyId key, Saver& saver) {
      saver(sessions_[key].size());
      for (const Session& session : sessions_[key]) {
        note_due({session.bounds.end});
        saver(session.bounds.start, session.bounds.end, session.rows);
        states_.save(session.state, saver);
      }
    };
  }

  void prefetch_for_saving(KeyId later, KeyId sooner) const override {
    __builtin_prefetch(&sessions_[later]);
    sessions_[sooner].prefetch();
  }

  void load_key(KeyId key, Loader& loader) override {
    for (size_t left = loader.next_count(); left > 0; --left) {
      Session& session = open(key, sessions_[key].load_next_bounds(loader));
      loader(session.rows);
      states_.load(session.state, loader);
      deadlines_.set(session, session.bounds.end);
    }
  }

  const Windowing& windowing_;
  Pool<Session> pool_;
  CountedVector<SessionSet<Session>> sessions_;  ///< Indexed by key.
  Deadlines<Session, &Session::alarm> deadlines_;
  CountedVector<Session*> found_;
  CountedVector<Due> due_;  ///< It is empty between batches.
};

}  // namespace

std::unique_ptr<WindowOperator> make_session_operator(const Windowing& windowing,
                                                      Aggregates aggregates) {
  return std::make_unique<SessionOperator>(windowing, aggregates);
}

}  // namespace windrow
