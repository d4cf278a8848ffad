#include "exec/over/row_blocks.h"

#include "table/saved_cell.h"

namespace windrow {

uint64_t write_row_blocks(const LabelledRows& rows, size_t width, size_t block_bytes,
                          const std::function<void(std::string_view)>& write) {
  Saver block;
  RowLabel last;
  size_t key_end = 0;  // The last label's key ends here in the block.
  uint64_t count = 0;
  rows([&](const RowLabel& label, StoredRow row) {
    if (block.size() > 0 && label.order() == last.order() &&
        label.key == block.view().substr(key_end - last.key.size(), last.key.size())) {
      block(false);
    } else {
      const auto difference = [](uint64_t a, uint64_t b) { return static_cast<int64_t>(a - b); };
      block(true, difference(label.time, last.time), difference(label.number, last.number),
            label.key);
      last = label;
      key_end = block.size();
    }
    for (const Value& cell : std::span(row, width)) save_cell(cell, block);
    ++count;
    if (block.size() < block_bytes) return;
    write(block.view());
    block.clear();
    last = {};
  });
  if (block.size() > 0) write(block.view());
  return count;
}

void read_row_label(Loader& block, RowLabel& label) {
  if (!block.next<bool>()) return;
  label.time = static_cast<Instant>(static_cast<uint64_t>(label.time) + block.next<int64_t>());
  label.number += block.next<int64_t>();
  block(label.key);
}

void read_row_block(Loader& block, size_t width,
                    const std::function<bool(const RowLabel&)>& is_wanted,
                    const LabelledRowLoader& load) {
  Arena lists;
  for (RowLabel label; !block.is_at_end();) {
    read_row_label(block, label);
    if (is_wanted(label)) {
      load(label, block);
    } else {
      for (size_t cell = 0; cell < width; ++cell) load_cell(block, lists);
    }
  }
}

}  // namespace windrow
