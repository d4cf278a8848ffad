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

/// Keeps the values in order. `Give` makes the result of one or more.
template <class Give>
class Collect {
 public:
  static constexpr bool kGivesLists = true;

  using State = CountedVector<Item>;
  using Running = SortedItems<Item>;

  explicit Collect(const AggregateCall& call) : give_(make_for<Give>(call)) {}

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

  Value finish(const Running& running, Arena& arena) const {
    return running.all().empty() ? Value::null() : give_(running.all(), arena);
  }
  Value finish(State& state, Arena& arena) const {
    boost::sort::pdqsort_branchless(state.begin(), state.end());
    return state.empty() ? Value::null() : give_(state, arena);
  }

 private:
  Give give_;
};

struct AsList {
  Value operator()(std::span<const Item> items, Arena& arena) const {
    const std::span<Value> list = arena.allocate<Value>(items.size());
    std::ranges::transform(items, list.begin(),
                           [&](const Item& item) { return item.value->copied_to(arena); });
    return Value::of_list(list);
  }
};

class AsText {
 public:
  explicit AsText(const AggregateCall& call) : separator_(call.separator) {}

  Value operator()(std::span<const Item> items, Arena& arena) const {
    std::string text(items[0].value->as_text());
    for (const Item& item : items.subspan(1)) text.append(separator_).append(item.value->as_text());
    return Value::of_text(arena.copy(text));
  }

 private:
  std::string separator_;
};

}  // namespace

std::unique_ptr<Aggregate> make_collect(const AggregateCall& call) {
  return make_aggregate<Collect<AsList>>(call);
}

std::unique_ptr<Aggregate> make_string_agg(const AggregateCall& call) {
  return make_aggregate<Collect<AsText>>(call);
}

}  // namespace windrow
