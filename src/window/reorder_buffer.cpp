#include "window/reorder_buffer.h"

#include <algorithm>
#include <utility>

namespace windrow {

void ReorderBuffer::seal() {
  if (unsealed_.empty()) return;
  if (!std::ranges::is_sorted(unsealed_, {}, &Row::time)) {
    std::ranges::stable_sort(unsealed_, {}, &Row::time);
  }
  runs_.push_back({std::exchange(unsealed_, {}), 0, ++last_serial_});
  std::push_heap(runs_.begin(), runs_.end());
}

ReorderBuffer::Row ReorderBuffer::take_first() {
  const Row row = first();
  if (runs_.front().next + 1 == runs_.front().rows.size()) {
    std::pop_heap(runs_.begin(), runs_.end());
    runs_.pop_back();
    return row;
  }
  // The run mostly stays on top, which std::pop_heap would not notice.
  ++runs_.front().next;
  for (size_t at = 0, child = 1; child < runs_.size(); at = child, child = 2 * at + 1) {
    if (child + 1 < runs_.size() && runs_[child] < runs_[child + 1]) ++child;
    if (!(runs_[at] < runs_[child])) break;
    std::swap(runs_[at], runs_[child]);
  }
  return row;
}

}  // namespace windrow
