// What is saved: the rows' width, how many rows of each run are popped, and a segment for each run.

#include "exec/over/sorted_runs.h"

#include "table/saved_cell.h"

namespace windrow {

void SortedRuns::write_run(const LabelledRows& rows, size_t level) {
  constexpr size_t kBytesBesideCells = 128;  // The row's key and its places in lists take these.
  Run& run = runs_.emplace_back(Run{SpillFile(*memory_.budget()), next_serial_++, level});
  const uint64_t count = write_row_blocks(
      rows, width_, std::clamp<size_t>(memory_.share() / 256, 256, size_t{256} << 10),
      [&](std::string_view block) { run.blocks.push_back(run.file.append(block)); });
  if (count == 0) return runs_.pop_back();
  run.row_bytes = run.file.size() / count + width_ * sizeof(Value) + kBytesBesideCells;
  run.cells.resize(width_);
  advance(run);
}

/// Each run holds a file and a block, so the newest runs are merged when many are of one level.
void SortedRuns::add_run(const LabelledRows& rows) {
  constexpr ptrdiff_t kMergedAtOnce = 32;
  write_run(rows, 0);
  while (std::ssize(runs_) >= kMergedAtOnce &&
         std::prev(runs_.end(), kMergedAtOnce)->level == runs_.back().level) {
    std::list<Run> newest;
    newest.splice(newest.end(), runs_, std::prev(runs_.end(), kMergedAtOnce), runs_.end());
    const auto merged = [&](const LabelledRowVisitor& visit) {
      for (Heap heap = heap_of(newest); !heap.empty(); pop(heap, newest))
        visit(heap[0]->label, heap[0]->cells.data());
    };
    write_run(merged, newest.back().level + 1);
  }
  heap_ = heap_of(runs_);
  bytes_between_pauses_ = std::clamp<size_t>(memory_.share() / 8, 1024, size_t{8} << 20);
}

void SortedRuns::clear() {
  heap_.clear();
  runs_.clear();
}

bool SortedRuns::advance(Run& run) const {
  if (run.rest.is_at_end()) {
    if (run.next_block == run.blocks.size()) return false;
    run.file.read(run.blocks[run.next_block++], run.block);
    run.rest = Loader(just_saved(run.block));
    run.label = {};
    run.lists = {};
  }
  read_row_label(run.rest, run.label);
  for (Value& cell : run.cells) cell = load_cell(run.rest, run.lists);
  run.prefix = order_.prefix_of([&](size_t cell) { return run.cells[cell]; });
  return true;
}

bool SortedRuns::comes_later(const Run* a, const Run* b) const {
  if (a->label.order() != b->label.order()) return a->label.order() > b->label.order();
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
  Run* const least = heap[0];
  ++least->popped;
  if (!advance(*least)) {
    heap[0] = heap.back();
    heap.pop_back();
    runs.remove_if([&](const Run& run) { return &run == least; });
  }
  // Sifts down by hand: where rows came nearly in order, one run stays on top for long.
  for (size_t at = 0, child = 1; child < heap.size(); at = child, child = 2 * at + 1) {
    if (child + 1 < heap.size() && comes_later(heap[child], heap[child + 1])) ++child;
    if (!comes_later(heap[at], heap[child])) break;
    std::swap(heap[at], heap[child]);
  }
}

void SortedRuns::pop() {
  popped_bytes_ += heap_[0]->row_bytes;
  pop(heap_, runs_);
}

bool SortedRuns::asks_for_pause() {
  if (popped_bytes_ <= bytes_between_pauses_) return false;
  popped_bytes_ = 0;
  return true;
}

std::string SortedRuns::save(RecordStore* store) {
  saved_.begin(store);
  std::vector<std::pair<uint64_t, uint64_t>> popped;
  std::string block;
  for (const Run& run : runs_) {
    popped.emplace_back(run.serial, run.popped);
    if (saved_.keep(run.serial)) continue;
    for (const SpillFile::Extent extent : run.blocks) {
      run.file.read(extent, block);
      saved_.append(run.serial, block);
    }
  }
  return saved(width_, popped, saved_.end());
}

void SortedRuns::read(SavedBytes saved, const RecordStore* store, const LabelledRowLoader& load) {
  Loader loader(saved);
  const auto width = loader.next<size_t>();
  const auto counts = loader.next<std::vector<std::pair<uint64_t, uint64_t>>>();
  std::map<uint64_t, uint64_t> popped(counts.begin(), counts.end());
  SegmentTable::read(loader.next<SavedBytes>(), store, [&](uint64_t serial, Loader& block) {
    const auto is_left = [&skipped = popped[serial]](const RowLabel& /*label*/) {
      if (skipped == 0) return true;
      --skipped;
      return false;
    };
    read_row_block(block, width, is_left, load);
  });
}

}  // namespace windrow
