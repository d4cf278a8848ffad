#include "compute/aggregate/holistic.h"

#include <algorithm>
#include <cstring>

#include "base/counted.h"
#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/owned_value.h"
#include "compute/aggregate/sorted_items.h"

namespace windrow {
namespace {

/// A copy of one row. Its cells are followed by the data that they point at.
struct StoredRow {
  Instant time;
  uint64_t number;
  const Value* first;
  uint32_t size;
  uint32_t data_cells;  ///< The data's size, in units of a cell.

  std::span<const Value> cells() const { return {first, size}; }

  bool operator<(const StoredRow& other) const { return order() < other.order(); }
  __int128 order() const { return __int128{time} * (__int128{1} << 64) + number; }
};

/// Rows, and the blocks of memory that hold them. States that were merged share their blocks.
class StoredRows {
 public:
  /// `cell_at` gives each of the `width` arguments.
  void add(Instant time, uint64_t number, size_t width, const auto& cell_at) {
    const auto for_each_cell = [&](const auto& take) {
      for (size_t start = 0, end = 0; start < width; start = end) {
        while (end < width && cell_at(end).is_null()) ++end;
        take(end > start ? null_run(end - start) : cell_at(end++));
      }
    };
    uint32_t size = 0;
    size_t bytes = 0;
    for_each_cell([&](const Value& cell) {
      ++size;
      if (cell.is_view()) bytes += cell.as_text().size();
    });
    const auto data_cells = static_cast<uint32_t>((bytes + sizeof(Value) - 1) / sizeof(Value));
    Value* next = allocate(size + data_cells);
    rows_.push_back({time, number, next, size, data_cells});
    char* data = reinterpret_cast<char*>(next + size);
    for_each_cell([&](const Value& cell) {
      *next++ = cell.is_view() ? cell.moved_to(data) : cell;
      if (cell.is_view()) data = std::ranges::copy(cell.as_text(), data).out;
    });
  }

  void merge(const StoredRows& other) {
    rows_.insert(rows_.end(), other.rows_.begin(), other.rows_.end());
    blocks_.insert(blocks_.end(), other.blocks_.begin(), other.blocks_.end());
  }

  void sort() { boost::sort::pdqsort_branchless(rows_.begin(), rows_.end()); }
  std::span<const StoredRow> rows() const { return rows_; }

 private:
  static Value null_run(size_t count) {
    return Value::of_form(Value::null().form(), static_cast<int64_t>(count));
  }

  /// Blocks grow with the rows, so that at most about a third of their memory is unused.
  Value* allocate(size_t cells) {
    constexpr size_t kLargeBlock = 4096;
    if (cells > free_.size()) {
      const size_t size = std::max(cells, std::min(cells * (rows_.size() / 2), kLargeBlock));
      blocks_.push_back(
          std::allocate_shared_for_overwrite<Value[]>(CountingAllocator<Value>(), size));
      free_ = {blocks_.back().get(), size};
    }
    return std::exchange(free_, free_.subspan(cells)).data();
  }

  CountedVector<StoredRow> rows_;
  CountedVector<std::shared_ptr<Value[]>> blocks_;
  std::span<Value> free_;  ///< The rest of a block that this state allocated.
};

/// The saved form of a cell. Omitted arguments are null, but a row's last one is never omitted.
struct SavedCell {
  Instant time;
  uint64_t row;
  size_t argument;
  OwnedValue value;

  static void fields(auto& self, auto& archive) {
    archive(self.time, self.row, self.argument, self.value);
  }
};

struct CollectRows {
  static constexpr bool kGivesLists = true;

  struct State : StoredRows {
    static void fields(const State& self, Saver& saver) {
      std::vector<SavedCell> saved;
      for (const StoredRow& row : self.rows()) {
        size_t end = 0;
        for (const Value& cell : row.cells()) {
          end += run_length(cell);
          if (cell.is_null() && &cell != &row.cells().back()) continue;
          saved.push_back({row.time, row.number, end - 1, OwnedValue(cell)});
        }
      }
      saver(saved);
    }

    static void fields(State& self, Loader& loader) {
      constexpr size_t kWidestRow = size_t{1} << 26;
      const auto saved = loader.next<std::vector<SavedCell>>();
      std::vector<Value> cells;
      for (auto cell = saved.begin(); cell != saved.end(); ++cell) {
        Loader::require(cell->argument < kWidestRow);
        cells.resize(cell->argument, Value::null());
        cells.push_back(*cell->value);
        const auto next = std::next(cell);
        if (next != saved.end() && next->row == cell->row && next->argument > cell->argument)
          continue;
        self.add(cell->time, cell->row, cells.size(), [&](size_t i) { return cells[i]; });
        cells.clear();
      }
    }
  };
  /// Its rows lie in the blocks of the slices that it tracks.
  using Running = SortedItems<StoredRow>;

  static void add(State& state, const Row& row) {
    state.add(row.time(), row.number(), row.argument_count(),
              [&](size_t i) -> const Value& { return row.argument(i); });
  }
  static void merge(State& state, const State& other) { state.merge(other); }
  static void track(Running& running, const State& slice) { running.insert(slice.rows()); }
  static void untrack(Running& running, const State& slice) { running.erase(slice.rows()); }

  static Value finish(const Running& running, Arena& arena) {
    return list_of(running.all(), arena);
  }
  static Value finish(State& state, Arena& arena) {
    state.sort();
    return list_of(state.rows(), arena);
  }

  static Value list_of(std::span<const StoredRow> rows, Arena& arena) {
    size_t size = 0;
    size_t data_cells = 0;
    for (const StoredRow& row : rows) {
      size += row.size;
      data_cells += row.data_cells;
    }
    if (size == 0) return Value::null();
    const std::span<Value> all = arena.allocate<Value>(size + data_cells);
    Value* next = all.data();
    auto* data = reinterpret_cast<char*>(next + size);
    for (const StoredRow& row : rows) {
      const auto* own_data = reinterpret_cast<const char*>(row.first + row.size);
      std::memcpy(data, own_data, row.data_cells * sizeof(Value));
      for (const Value& cell : row.cells())
        *next++ = cell.is_view() ? cell.moved_to(data + (cell.as_text().data() - own_data)) : cell;
      data += row.data_cells * sizeof(Value);
    }
    return Value::of_list(all.first(size));
  }
};

}  // namespace

std::unique_ptr<Aggregate> make_collect_rows(const AggregateCall& call) {
  return make_aggregate<CollectRows>(call);
}

}  // namespace windrow
