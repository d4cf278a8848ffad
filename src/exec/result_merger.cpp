#include "exec/result_merger.h"

#include <algorithm>

#include "base/invariant.h"

namespace windrow {

namespace {

/// Which run goes next is hard to predict, so unlike `std::merge` this does not branch on it.
void merge_two(std::span<const Piece::Entry> first, std::span<const Piece::Entry> second,
               Piece::Entry* out) {
  const Piece::Entry* a = first.data();
  const Piece::Entry* b = second.data();
  const Piece::Entry* a_end = a + first.size();
  const Piece::Entry* b_end = b + second.size();
  while (a != a_end && b != b_end) {
    const auto takes_b = static_cast<ptrdiff_t>(*b->head < *a->head);
    *out++ = a[(b - a) & -takes_b];
    a += 1 - takes_b;
    b += takes_b;
  }
  std::copy(b, b_end, std::copy(a, a_end, out));
}

/// Where a piece ends: after a result, or after all of that result's group.
struct Cut {
  const ResultHead* last;
  bool takes_group;

  bool operator<(const Cut& other) const {
    if (last->group() != other.last->group()) return last->group() < other.last->group();
    return !takes_group && (other.takes_group || last->key < other.last->key);
  }
};

}  // namespace

Buffer<Piece::Entry> Piece::in_order() const {
  std::vector<size_t> starts = {0};
  for (const Run& run : runs) starts.push_back(starts.back() + run.end - run.begin);
  Buffer<Entry> entries(starts.back());
  Entry* next = entries.data();
  for (const auto& [results, begin, end] : runs) {
    const ResultHead* heads = results->heads.data();
    for (size_t i = begin; i < end; ++i) *next++ = {heads + i, results.get()};
  }
  const auto start = [&](size_t run) { return starts[std::min(run, runs.size())]; };
  for (size_t width = 1; width < runs.size(); width *= 2) {
    Buffer<Entry> merged(entries.size());
    const Entry* all = entries.data();
    for (size_t run = 0; run < runs.size(); run += 2 * width) {
      merge_two({all + start(run), all + start(run + width)},
                {all + start(run + width), all + start(run + 2 * width)}, &merged[start(run)]);
    }
    entries = std::move(merged);
  }
  return entries;
}

bool ResultMerger::empty() const {
  return std::ranges::all_of(queues_, [](const auto& queue) { return queue.empty(); });
}

std::optional<Piece> ResultMerger::next() {
  std::optional<Cut> cut;
  for (const auto& queue : queues_) {
    if (queue.empty()) return std::nullopt;
    const Block& block = queue.front();
    const auto& heads = block.results->heads;
    Cut own{};
    if (usual_size_ && (heads.size() - block.taken) / 4 > *usual_size_) {
      own = {&heads[block.taken + *usual_size_ - 1], false};
    } else if (!block.ends_micro_batch) {
      // A shard with more to come in this micro-batch may yet give anything after its last result.
      WINDROW_ASSERT(!heads.empty(), "a shard stops inside a turn only because it has results");
      own = {&heads.back(), !block.results->ends_inside_group};
    }
    if (own.last != nullptr && (!cut || own < *cut)) cut = own;
  }
  Piece piece{.coverage = queues_[0].front().coverage, .ends_micro_batch = !cut};
  for (auto& queue : queues_) {
    Block& block = queue.front();
    const auto& heads = block.results->heads;
    const auto is_taken = [&](const ResultHead& head) { return !(*cut < Cut{&head, false}); };
    const size_t end =
        cut ? std::ranges::partition_point(heads, is_taken) - heads.begin() : heads.size();
    if (end > block.taken) piece.runs.push_back({block.results, block.taken, end});
    block.taken = end;
    if (end == heads.size() && (!cut || !block.ends_micro_batch)) queue.pop_front();
  }
  return piece;
}

}  // namespace windrow
