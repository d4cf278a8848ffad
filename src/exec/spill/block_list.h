#pragma once

#include "base/saved.h"
#include "storage/memory_budget.h"

namespace windrow {

/// Saved values that go to a SpillFile one block at a time. Several lists may share a file.
struct BlockList {
  Saver tail;  ///< The values that are not written yet.
  std::vector<SpillFile::Extent> blocks;

  /// Writes the tail as a block and returns true, if it has more than `bytes`.
  bool flush(SpillFile& file, size_t bytes = 0) {
    if (tail.size() <= bytes) return false;
    blocks.push_back(file.append(tail.take()));
    return true;
  }
};

}  // namespace windrow
