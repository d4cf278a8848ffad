// A block is some rows. Each has a flag that says whether its partition follows, which it does
// first in a block and where it changes, and then its cells. In a checkpoint, each block is a
// record whose key is made of its run's serial and its own index.

#include "exec/over/sorted_runs.h"

#include "compute/aggregate/saved_cell.h"
#include "exec/serial_key.h"

namespace windrow {
namespace {

SerialKey key_of_block(uint64_t serial, size_t index) { return SerialKey(serial << 32 | index); }

void read_partition(Loader& block, PartitionRank& partition) {
  if (block.next<bool>()) block(partition);
}

}  // namespace

void SortedRuns::write_blocks(const Rows& rows,
                              const std::function<void(std::string_view)>& write) const {
  const size_t block_bytes = std::clamp<size_t>(memory_.share() / 256, 256, size_t{256} << 10);
  Saver block;
  PartitionRank last{};
  rows([&](PartitionRank partition, std::span<const Value> cells) {
    const bool is_new = std::exchange(last, partition) != partition || block.size() == 0;
    is_new ? block(true, partition) : block(false);
    for (const Value& cell : cells) save_cell(cell, block);
    if (block.size() < block_bytes) return;
    write(block.view());
    block.clear();
  });
  if (block.size() > 0) write(block.view());
}

void SortedRuns::write_run(const Rows& rows, size_t level) {
  Run& run = runs_.emplace_back(Run{SpillFile(*memory_.budget()), next_serial_++, level});
  write_blocks(rows, [&](std::string_view block) { run.blocks.push_back(run.file.append(block)); });
  run.cells.resize(width_);
  if (!advance(run)) runs_.pop_back();
}

/// Each run holds a file and a block, so the newest runs are merged when many are of one level.
void SortedRuns::add_run(const Rows& rows) {
  constexpr ptrdiff_t kMergedAtOnce = 32;
  write_run(rows, 0);
  while (std::ssize(runs_) >= kMergedAtOnce &&
         std::prev(runs_.end(), kMergedAtOnce)->level == runs_.back().level) {
    std::list<Run> newest;
    newest.splice(newest.end(), runs_, std::prev(runs_.end(), kMergedAtOnce), runs_.end());
    const auto merged = [&](const RowVisitor& visit) {
      for (Heap heap = heap_of(newest); !heap.empty(); pop(heap, newest))
        visit(heap[0]->partition, heap[0]->cells);
    };
    write_run(merged, newest.back().level + 1);
  }
  heap_ = heap_of(runs_);
}

bool SortedRuns::advance(Run& run) const {
  if (run.rest.is_at_end()) {
    if (run.next_block == run.blocks.size()) return false;
    run.file.read(run.blocks[run.next_block++], run.block);
    run.rest = Loader(just_saved(run.block));
    run.lists = {};
  }
  read_partition(run.rest, run.partition);
  for (Value& cell : run.cells) cell = load_cell(run.rest, run.lists);
  run.prefix = order_.prefix_of([&](size_t cell) { return run.cells[cell]; });
  return true;
}

bool SortedRuns::comes_later(const Run* a, const Run* b) const {
  if (a->partition != b->partition) return a->partition > b->partition;
  const std::weak_ordering order = order_.compare(a->row(), b->row());
  return order != 0 ? order > 0 : a->serial > b->serial;
}

SortedRuns::Heap SortedRuns::heap_of(std::list<Run>& runs) const {
  Heap heap;
  for (Run& run : runs) heap.push_back(&run);
  std::ranges::make_heap(heap, std::bind_front(&SortedRuns::comes_later, this));
  return heap;
}

void SortedRuns::pop(Heap& heap, std::list<Run>& runs) const {
  const auto is_later = [this](const Run* a, const Run* b) { return comes_later(a, b); };
  std::ranges::pop_heap(heap, is_later);
  if (advance(*heap.back())) {
    std::ranges::push_heap(heap, is_later);
    return;
  }
  runs.remove_if([&](const Run& run) { return &run == heap.back(); });
  heap.pop_back();
}

void SortedRuns::pop() { pop(heap_, runs_); }

std::string SortedRuns::save(RecordStore* store, const Rows& others) {
  if (!writer_) writer_.emplace(store);
  std::map<uint64_t, size_t> outdated = std::exchange(saved_blocks_, {});
  uint64_t live_bytes = 0;
  std::string block;
  for (const Run& run : runs_) {
    live_bytes += run.file.size();
    saved_blocks_[run.serial] = run.blocks.size();
    if (outdated.erase(run.serial) > 0) continue;
    for (size_t index = run.next_block - 1; index < run.blocks.size(); ++index) {
      run.file.read(run.blocks[index], block);
      writer_->put({0, key_of_block(run.serial, index).bytes(), block});
    }
  }
  const uint64_t serial = next_serial_++;
  write_blocks(others, [&](std::string_view bytes) {
    live_bytes += bytes.size();
    writer_->put({0, key_of_block(serial, saved_blocks_[serial]++).bytes(), bytes});
  });
  for (const auto& [run, blocks] : outdated) {
    for (size_t index = 0; index < blocks; ++index)
      writer_->erase(0, key_of_block(run, index).bytes());
  }
  std::string table = writer_->save(live_bytes);
  if (!writer_->is_stored()) saved_blocks_.clear();
  return table;
}

void SortedRuns::read(SavedBytes table, const RecordStore* store,
                      const std::function<void(PartitionRank, Loader& cells)>& load) {
  read_records(table, store, [&](const KeyRecord& record) {
    PartitionRank partition{};
    for (Loader block({record.value, table.format()}); !block.is_at_end();) {
      read_partition(block, partition);
      load(partition, block);
    }
  });
}

}  // namespace windrow
