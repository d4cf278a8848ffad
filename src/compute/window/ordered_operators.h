#pragma once

#include <memory>

#include "base/counted.h"
#include "compute/window/reorder_buffer.h"
#include "compute/window/windowing.h"

namespace windrow {

// The windows whose bounds depend on the order of rows in time. Both hold each row back until the
// watermark has passed it.

std::unique_ptr<WindowOperator> make_trailing_operator(const Windowing& windowing,
                                                       Aggregates aggregates);

std::unique_ptr<WindowOperator> make_capped_session_operator(const Windowing& windowing,
                                                             Aggregates aggregates);

/// The base of both operators. No event is behind the watermark when it arrives, so nothing that
/// was due earlier can change. All of a batch's events are therefore buffered first, and time
/// advances once, at the end of the batch.
class OrderedOperator : public WindowOperator {
 public:
  OrderedOperator(const Windowing& windowing, Aggregates aggregates)
      : WindowOperator(aggregates), windowing_(windowing) {}

 protected:
  /// Does one piece of what `watermark` allows, or returns false if nothing is left.
  virtual bool advance(Instant watermark) = 0;

  /// Like `key_saver` and `load_key`, for everything but the rows that are held back.
  virtual KeySaver window_saver() = 0;
  virtual void load_windows(KeyId key, Loader& loader) = 0;

  const Windowing& windowing_;
  struct HeldRow {
    Instant time;
    Instant session_end;  ///< The end of the session that this row alone would make.
    State state;          ///< The aggregate state of this row alone.
    KeyId key;
  };
  ReorderBuffer<HeldRow> held_back_;  ///< Each row in it holds its key.

 private:
  size_t add_events(size_t first) final;
  bool fire_before(size_t row) final;
  KeySaver key_saver() final;
  void load_key(KeyId key, Loader& loader) final;
  void finish_loading() final;

  CountedVector<State> new_states_;
};

}  // namespace windrow
