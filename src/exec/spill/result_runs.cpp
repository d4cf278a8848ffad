#include "exec/spill/result_runs.h"

#include "table/saved_value.h"

namespace windrow {
namespace {

void pane_fields(auto& pane, auto& archive) {
  archive(pane.window.start, pane.window.end, pane.index, pane.timing, pane.is_last,
          pane.is_partial, pane.is_retraction);
}

/// Unlike `save_cell`, this keeps the count in a null that stands for several (see `run_length`).
void save_result(const Value& cell, Saver& saver) {
  saver(cell.kind() == Kind::kList);
  if (cell.kind() != Kind::kList) {
    save_value(cell, saver);
    if (cell.is_null()) saver(cell.as_int());
    return;
  }
  saver(cell.as_list().size());
  for (const Value& item : cell.as_list()) save_result(item, saver);
}

/// All that the cell points at is put in `arena`.
Value load_result(Loader& loader, Arena& arena) {
  if (!loader.next<bool>()) {
    const Value cell = load_value(loader);
    return cell.is_null() ? Value::of_form(0, loader.next<int64_t>()) : cell.copied_to(arena);
  }
  const std::span<Value> items = arena.allocate<Value>(loader.next_count());
  for (Value& item : items) item = load_result(loader, arena);
  return Value::of_list(items);
}

constexpr auto kHasLaterHead = [](const auto* a, const auto* b) { return b->head < a->head; };

}  // namespace

ResultRuns::ResultRuns(const MemoryReservation& memory, size_t width, bool keeps_groups_whole)
    : file_(*memory.budget()),
      block_bytes_(std::min<size_t>(memory.share() / 1024, 120 << 10)),
      width_(width),
      keeps_groups_whole_(keeps_groups_whole) {}

void ResultRuns::add(const Results& results, size_t index) {
  const ResultHead& head = results.heads[index];
  Saver& saver = writing_.tail;
  const bool begins_group = saver.size() == 0 || head.group() != last_written_.group();
  saver(begins_group, head.key.unpadded());
  if (begins_group) saver(head.step, head.window.start, head.window.end);
  last_written_ = head;
  has_panes_ = !results.panes.empty();
  has_steps_ = results.has_steps;
  if (has_panes_) pane_fields(results.panes[index], saver);
  for (const Column& column : results.values) save_result(column[index], saver);
  writing_.flush(file_, block_bytes_);
}

void ResultRuns::end_run() {
  writing_.flush(file_);
  if (writing_.blocks.empty()) return;
  Run& run = runs_.emplace_back();
  run.blocks = std::exchange(writing_.blocks, {});
  advance(run);
  heap_.push_back(&run);
  std::ranges::push_heap(heap_, kHasLaterHead);
}

bool ResultRuns::advance(Run& run) {
  if (!run.read_on(file_)) return false;
  const bool begins_group = run.loader.next<bool>();
  run.head.key = Key::of_bytes(run.loader.next<std::string_view>());
  if (begins_group) run.loader(run.head.step, run.head.window.start, run.head.window.end);
  return true;
}

bool ResultRuns::take(Results& out, size_t enough) {
  out.values.resize(width_);
  out.has_steps = has_steps_;
  while (!heap_.empty()) {
    const ResultHead& head = heap_.front()->head;
    if (!out.heads.empty() && (out.heads.size() >= enough || out.bytes() >= Results::kUsualBytes)) {
      const bool is_inside_group = head.group() == out.heads.back().group();
      if (!is_inside_group || !keeps_groups_whole_) {
        out.ends_inside_group = is_inside_group;
        return false;
      }
    }
    out.heads.push_back({head.step, head.window, head.key.copied_to(out.arena)});
    std::ranges::pop_heap(heap_, kHasLaterHead);
    Run& run = *heap_.back();
    if (has_panes_) pane_fields(out.panes.emplace_back(), run.loader);
    for (Column& column : out.values) column.push_back(load_result(run.loader, out.arena));
    if (advance(run)) {
      std::ranges::push_heap(heap_, kHasLaterHead);
    } else {
      heap_.pop_back();
    }
  }
  return true;
}

}  // namespace windrow
