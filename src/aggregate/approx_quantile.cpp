#include "aggregate/approx_quantile.h"

#include <boost/container/small_vector.hpp>

#include "aggregate/column_aggregate.h"
#include "aggregate/quantile_sketch.h"
#include "aggregate/rank.h"

namespace windrow {
namespace {

class ApproxQuantile {
 public:
  using Running = QuantileSketch;

  /// A few buckets take less room and time in a row than in a sketch.
  struct State {
    mutable boost::container::small_vector<QuantileSketch::Bucket, 48> recent;
    mutable std::unique_ptr<QuantileSketch> older;

    std::span<QuantileSketch::Bucket> buckets() const { return {recent.data(), recent.size()}; }
  };

  explicit ApproxQuantile(const AggregateCall& call) : quantile_(call.parameter) {}

  static void add(State& state, const Row& row) {
    if (const auto number = rankable(row.value())) note(state, QuantileSketch::bucket_of(*number));
  }

  static void merge(State& state, const State& other) {
    for (const auto bucket : other.recent) note(state, bucket);
    if (other.older) settle(state).add(*other.older, 1);
  }

  static void track(Running& running, const State& slice) { change(running, slice, 1); }
  static void untrack(Running& running, const State& slice) { change(running, slice, -1); }

  Value finish(const State& state, Arena& arena) const {
    if (state.older) return finish(settle(state), arena);
    if (state.recent.empty()) return Value::null();
    return Rank(quantile_, state.recent.size()).select(state.buckets(), QuantileSketch::number_of);
  }

  Value finish(const Running& sketch, Arena& /*arena*/) const {
    if (sketch.size() == 0) return Value::null();
    return Rank(quantile_, sketch.size()).read([&](uint64_t rank) { return sketch.at(rank); });
  }

 private:
  static constexpr size_t kMostRecent = 512;

  static void note(State& state, QuantileSketch::Bucket bucket) {
    state.recent.push_back(bucket);
    if (state.recent.size() == kMostRecent) settle(state);
  }

  [[gnu::noinline]] static QuantileSketch& settle(const State& state) {
    if (!state.older) state.older = std::make_unique<QuantileSketch>();
    state.older->add(state.buckets(), 1);
    state.recent.clear();
    return *state.older;
  }

  static void change(Running& running, const State& slice, int64_t times) {
    running.add(slice.buckets(), times);
    if (slice.older) running.add(*slice.older, times);
  }

  double quantile_;
};

}  // namespace

std::unique_ptr<Aggregate> make_approx_quantile(const AggregateCall& call) {
  return make_aggregate<ApproxQuantile>(call);
}

}  // namespace windrow
