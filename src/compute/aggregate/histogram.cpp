#include "compute/aggregate/holistic.h"

#include <algorithm>
#include <functional>

#include "compute/aggregate/column_aggregate.h"

namespace windrow {
namespace {

class Histogram {
 public:
  static constexpr bool kGivesLists = true;

  /// It is empty until the first value, and then has a count for each bin.
  using State = CountedVector<int64_t>;

  explicit Histogram(const AggregateCall& call) : bounds_(call.bounds) {}

  void add(State& state, const Row& row) const {
    if (row.value().is_null()) return;
    const auto bin = std::ranges::partition_point(
        bounds_, [&](const Value& bound) { return compare(bound, row.value()) < 0; });
    state.resize(bounds_.size() + 1);
    ++state[bin - bounds_.begin()];
  }

  static void merge(State& state, const State& other) {
    state.resize(std::max(state.size(), other.size()));
    std::transform(other.begin(), other.end(), state.begin(), state.begin(), std::plus());
  }

  static Value finish(const State& state, Arena& arena) {
    if (state.empty()) return Value::null();
    const std::span<Value> counts = arena.allocate<Value>(state.size());
    std::ranges::transform(state, counts.begin(), Value::of_int);
    return Value::of_list(counts);
  }

 private:
  std::vector<Value> bounds_;
};

}  // namespace

std::unique_ptr<Aggregate> make_histogram(const AggregateCall& call) {
  return make_aggregate<Histogram>(call);
}

}  // namespace windrow
