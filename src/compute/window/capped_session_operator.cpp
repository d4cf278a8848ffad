// What is saved for a key, after its rows that are held back: how many sessions it has, and for
// each in time order its start, its end, when it closes, when it fires, and its state.

#include <algorithm>

#include "base/counted.h"
#include "compute/window/by_key.h"
#include "compute/window/deadlines.h"
#include "compute/window/ordered_operators.h"
#include "compute/window/pool.h"

namespace windrow {
namespace {

class CappedSessionOperator final : public OrderedOperator {
 public:
  using OrderedOperator::OrderedOperator;

 private:
  struct Session {
    Interval bounds;  ///< The bounds that results show.
    Instant closes;   ///< The first time that is too late to join the session.
    Alarm alarm;
    State state;
    KeyId key;
  };

  void resize_keys(size_t id_limit) override { current_.resize(id_limit); }

  bool advance(Instant watermark) override {
    // Handles the earlier of the next row and the next firing: a session needs all rows before its
    // end.
    const bool has_row = held_back_.has_row_before(watermark);
    if (deadlines_.may_be_due(has_row ? held_back_.first().time : watermark)) {
      fire_earliest();
      return true;
    }
    if (has_row) apply(held_back_.take_first());
    return has_row;
  }

  void apply(const HeldRow& row) {
    keys_.touch(row.key);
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
    // A key can have several: a capped session may still be waiting to fire when the next begins.
    std::vector<Session> all;
    deadlines_.for_each([&](const Session& session) {
      if (keys_.is_unsaved(session.key)) all.push_back(session);
    });
    return [this, open = ByKey(std::move(all))](KeyId key, Saver& saver) mutable {
      std::ranges::sort(open[key], {}, [](const Session& one) { return one.bounds.start; });
      saver(open[key].size());
      for (const Session& session : open[key]) {
        note_due({session.alarm.time});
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
  CountedVector<Session*> current_;  ///< Each key's newest session, until it fires.
  Deadlines<Session, &Session::alarm> deadlines_;
  CountedVector<Session*> found_;
};

}  // namespace

std::unique_ptr<WindowOperator> make_capped_session_operator(const Windowing& windowing,
                                                             Aggregates aggregates) {
  return std::make_unique<CappedSessionOperator>(windowing, aggregates);
}

}  // namespace windrow
