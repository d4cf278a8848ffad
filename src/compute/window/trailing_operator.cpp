// What is saved for a key, after its rows that are held back: its SlidingQueue, whose positions are
// times.

#include <algorithm>

#include "base/counted.h"
#include "compute/window/deadlines.h"
#include "compute/window/ordered_operators.h"
#include "compute/window/pool.h"
#include "compute/window/sliding_queue.h"

namespace windrow {
namespace {

class TrailingOperator final : public OrderedOperator {
 public:
  using OrderedOperator::OrderedOperator;

 private:
  /// The state of a key that has rows within the trailing length.
  struct Trail {
    SlidingQueue queue;
    Alarm alarm;  ///< Due when the key's last row leaves the trailing length.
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
      const HeldRow row = held_back_.take_first();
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
      if (trails_[key] != nullptr) note_due({trails_[key]->alarm.time});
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
  CountedVector<Trail*> trails_;  ///< Indexed by key.
  Deadlines<Trail, &Trail::alarm> deadlines_;
  CountedVector<Trail*> found_;
};

}  // namespace

std::unique_ptr<WindowOperator> make_trailing_operator(const Windowing& windowing,
                                                       Aggregates aggregates) {
  return std::make_unique<TrailingOperator>(windowing, aggregates);
}

}  // namespace windrow
