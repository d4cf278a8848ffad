#pragma once

#include "exec/row_store.h"
#include "plan/nodes.h"

namespace windrow {

/// A stored row with a number that orders it. While rows are sorted, that is the normalised prefix
/// of a sort key. Afterwards it is the row's position as RANGE frames measure it: its time, or else
/// a number that only its peers share.
struct OrderedRow {
  int64_t position;
  StoredRow row;
};

/// Compares and sorts stored rows by the keys of an ORDER BY.
class RowOrder {
 public:
  struct Key {
    size_t cell;
    bool is_descending;
    bool nulls_first;
    bool is_time;  ///< True if all values are times. Their prefixes then keep their distances.

    /// If two values' prefixes differ, they order the values. Text is read from byte `skipped` on.
    int64_t prefix_of(const Value& value, size_t skipped = 0) const;
    std::weak_ordering compare(const Value& a, const Value& b) const {
      if (a.is_null() != b.is_null())
        return a.is_null() == nulls_first ? std::weak_ordering::less : std::weak_ordering::greater;
      return is_descending ? windrow::compare(b, a) : windrow::compare(a, b);
    }
  };

  std::weak_ordering compare(StoredRow a, StoredRow b) const {
    for (const Key& key : keys) {
      if (const auto order = key.compare(a[key.cell], b[key.cell]); order != 0) return order;
    }
    return std::weak_ordering::equivalent;
  }

  /// The prefix of the first key, for the row whose cells `cell_at` gives.
  int64_t prefix_of(const auto& cell_at) const {
    return keys.empty() ? 0 : keys[0].prefix_of(cell_at(keys[0].cell));
  }

  // In the rows that these take, each position is the prefix of the first key.

  std::weak_ordering compare(const OrderedRow& a, const OrderedRow& b) const {
    return a.position != b.position ? a.position <=> b.position : compare(a.row, b.row);
  }
  /// A stable sort, which any thread may run.
  void sort(std::span<OrderedRow> rows) const { sort_from(rows, 0, 0); }
  /// Gives sorted rows positions that are equal only for rows that tie.
  void number_peers(std::span<OrderedRow> rows) const;

  std::vector<Key> keys;

 private:
  void sort_from(std::span<OrderedRow> rows, size_t key, size_t skipped) const;
  void sort_ties(std::span<OrderedRow> rows, size_t key, size_t skipped) const;
};

}  // namespace windrow
