#pragma once

#include <algorithm>
#include <span>

#include "graph/message.h"

namespace windrow {

/// The watermark moves, after the messages of the same step.
struct Mark {
  uint32_t step;
  Instant watermark;
};

/// What passes an edge in one round. Steps let a vertex with several edges take their messages in
/// the order that they would have had if each row went through the graph alone, so that how rows
/// are cut into rounds never shows.
struct Traffic {
  Messages messages;
  std::vector<Mark> marks;  ///< One for a step at most, and each above the one before.
  /// How far the wall clock has moved time on while all sources are idle. It comes after all else,
  /// and fires windows without letting them expire.
  Instant pause_time = kBeforeTime;

  void mark(uint32_t step, Instant watermark) {
    if (!marks.empty() && marks.back().step == step) marks.pop_back();
    marks.push_back({step, watermark});
  }

  /// Calls `take(begin, end)` for each run of messages and `move(mark)` for each mark, in order.
  template <class Take, class Move>
  void walk(Take take, Move move) const {
    size_t begin = 0;
    for (const Mark& mark : marks) {
      size_t end = begin;
      while (end < messages.size() && messages[end].step <= mark.step) ++end;
      if (end > begin) take(begin, end);
      begin = end;
      move(mark);
    }
    if (begin < messages.size()) take(begin, messages.size());
  }
};

/// For what happens at the end of a round, by the clock.
constexpr uint32_t kLastStep = UINT32_MAX;

}  // namespace windrow
