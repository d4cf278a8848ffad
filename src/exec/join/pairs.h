#pragma once

#include "exec/row_store.h"

namespace windrow {

// The sides of a join, which are also the numbers of its inputs.
constexpr size_t kLeft = 0;
constexpr size_t kRight = 1;

constexpr size_t other_side(size_t side) { return 1 - side; }

/// Pairs of a left and a right row, either of which may be absent. The rows of one side may be
/// those of a batch that was never stored. That is the probe side.
struct JoinedPairs {
  static constexpr uint32_t kNoRow = UINT32_MAX;

  size_t size() const { return steps.size(); }
  bool is_probe(size_t side) const { return probe_batch && side == probe_side; }
  bool has(size_t side, size_t at) const {
    return is_probe(side) ? probe_rows[at] != kNoRow : stored[side][at] != nullptr;
  }

  /// Calls `change` for each array that has an item for each pair.
  void for_each_array(const auto& change) {
    change(steps);
    if (probe_batch) change(probe_rows);
    for (const size_t side : {kLeft, kRight}) {
      if (!is_probe(side)) change(stored[side]);
    }
  }
  /// Keeps only the pairs at these places, which ascend.
  void keep(std::span<const uint32_t> places) {
    if (places.size() == size()) return;
    for_each_array([&](auto& items) {
      for (size_t at = 0; at < places.size(); ++at) items[at] = items[places[at]];
      items.resize(places.size());
    });
  }

  Buffer<Step> steps;
  std::array<Buffer<StoredRow>, 2> stored;
  std::array<RowStore::Lease, 2> leases;

  std::shared_ptr<Batch> probe_batch;  ///< Null if there is no probe side.
  size_t probe_side = kLeft;
  Buffer<uint32_t> probe_rows;
};

}  // namespace windrow
