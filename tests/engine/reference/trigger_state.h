#pragma once

#include <optional>
#include <vector>

#include "engine/reference/steps.h"

namespace windrow::reference {

/// One window's progress through a trigger: Apache Beam's state machines, as a tree.
class TriggerState {
 public:
  /// What a trigger can see.
  struct View {
    Moment now;
    bool is_due;  ///< The watermark has reached the window's end.
    bool can_merge;
  };

  using Sources = std::vector<const TriggerState*>;

  explicit TriggerState(const Trigger& trigger);

  void add_row(Instant time, const View& view);
  bool is_ready(const View& view) const;
  /// Fires, and starts again if that finished it.
  void fire_and_repeat(const View& view);

  /// Takes in the states of merging windows. This is a fresh state, or a copy of the one source if
  /// its bounds stay as they were. `view` is of the merged window.
  void merge(const Sources& sources, const View& view);

  /// True if a time that it waits for came in this step.
  bool is_woken(const Moment& before, const Moment& now) const;

 private:
  using Kind = Trigger::Kind;

  void fire(const View& view);
  void fire_watermark(const View& view);
  void merge_watermark(const Sources& sources, const View& view);
  void merge_child(size_t index, const Sources& sources, const View& view);

  /// Forgets rows and times, here and below, but not what has finished.
  void clear();
  /// Forgets everything.
  void reset();

  /// The part of a watermark trigger that the on-time firing finishes.
  TriggerState& on_time_part() { return children_.empty() ? *this : children_[0]; }
  /// The index of the first child that has not finished, or the number of children if all have.
  size_t turn() const;
  size_t finished_children() const;

  Kind kind_;
  int64_t amount_;
  std::vector<TriggerState> children_;  ///< A watermark's are its early and late triggers.

  bool is_finished_ = false;
  int64_t rows_ = 0;
  std::optional<Instant> awaited_;
};

}  // namespace windrow::reference
