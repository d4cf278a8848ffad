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

/// Reads the values of a BlockList, with one block in memory. It must not move once it has read.
struct BlockCursor {
  std::vector<SpillFile::Extent> blocks;
  size_t next_block = 0;
  std::string bytes;
  Loader loader{SavedBytes()};

  /// Makes `loader` ready for the next values, or returns false if there are none.
  bool read_on(const SpillFile& file) {
    if (!loader.is_at_end()) return true;
    if (next_block == blocks.size()) return false;
    file.read(blocks[next_block++], bytes);
    loader = Loader(just_saved(bytes));
    return true;
  }
};

}  // namespace windrow
