#include "compute/aggregate/holistic.h"

#include <algorithm>
#include <tuple>

#include "base/counted.h"
#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/owned_value.h"
#include "compute/aggregate/sorted_items.h"

namespace windrow {
namespace {

struct Item {
  Instant time;
  uint64_t row;
  size_t argument;
  OwnedValue value;

  bool operator<(const Item& other) const {
    return std::tie(time, row, argument) < std::tie(other.time, other.row, other.argument);
  }

  static void fields(auto& self, auto& archive) {
    archive(self.time, self.row, self.argument, self.value);
  }
};

struct Collect {
  static constexpr bool kGivesLists = true;

  using State = CountedVector<Item>;
  using Running = SortedItems<Item>;

  static void add(State& state, const Row& row) {
    for (size_t i = 0; i < row.argument_count(); ++i) {
      if (row.argument(i).is_null()) continue;
      state.push_back({row.time(), row.number(), i, OwnedValue(row.argument(i))});
    }
  }

  static void merge(State& state, const State& other) {
    state.insert(state.end(), other.begin(), other.end());
  }

  static void track(Running& running, const State& slice) { running.insert(slice); }
  static void untrack(Running& running, const State& slice) { running.erase(slice); }

  static Value finish(const Running& running, Arena& arena) {
    return list_of(running.all(), arena);
  }
  static Value finish(State& state, Arena& arena) {
    boost::sort::pdqsort_branchless(state.begin(), state.end());
    return list_of(state, arena);
  }

  static Value list_of(std::span<const Item> items, Arena& arena) {
    if (items.empty()) return Value::null();
    const std::span<Value> list = arena.allocate<Value>(items.size());
    std::ranges::transform(items, list.begin(),
                           [&](const Item& item) { return item.value->copied_to(arena); });
    return Value::of_list(list);
  }
};

}  // namespace

std::unique_ptr<Aggregate> make_collect(const AggregateCall& call) {
  return make_aggregate<Collect>(call);
}

}  // namespace windrow
