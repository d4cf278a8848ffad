#include "compute/aggregate/holistic.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/sorted_items.h"

namespace windrow {
namespace {

/// A row that meets at least one of a funnel's conditions.
struct FunnelRow {
  Instant time;
  uint64_t number;
  uint64_t steps;  ///< Has a bit for each condition that the row meets.

  bool operator<(const FunnelRow& other) const {
    return std::tie(time, number) < std::tie(other.time, other.number);
  }

  static void fields(auto& self, auto& archive) { archive(self.time, self.number, self.steps); }
};

class WindowFunnel {
 public:
  using State = CountedVector<FunnelRow>;
  using Running = SortedItems<FunnelRow>;

  explicit WindowFunnel(const AggregateCall& call)
      : within_(call.interval), step_count_(call.columns.size()) {}

  static void add(State& state, const Row& row) {
    uint64_t steps = 0;
    for (size_t i = 0; i < row.argument_count(); ++i)
      steps |= static_cast<uint64_t>(row.argument(i).is_true()) << i;
    if (steps != 0) state.push_back({row.time(), row.number(), steps});
  }

  static void merge(State& state, const State& other) {
    state.insert(state.end(), other.begin(), other.end());
  }

  static void track(Running& running, const State& slice) { running.insert(slice); }
  static void untrack(Running& running, const State& slice) { running.erase(slice); }

  Value finish(const Running& running, Arena& /*arena*/) const { return depth_of(running.all()); }
  Value finish(State& state, Arena& /*arena*/) const {
    boost::sort::pdqsort_branchless(state.begin(), state.end());
    return depth_of(state);
  }

 private:
  Value depth_of(std::span<const FunnelRow> rows) const {
    // For each step that was reached, this is the latest start of a chain that reached it.
    std::array<Instant, kMostFunnelSteps> starts{};
    size_t depth = 0;
    for (const FunnelRow& row : rows) {
      // The later steps come first, so that one row never takes two steps of a chain.
      for (size_t step = depth + 1; step-- > 0;) {
        if ((row.steps >> step & 1) == 0) continue;
        const Instant start = step == 0 ? row.time : starts[step - 1];
        if (row.time > shift(start, within_)) continue;
        starts[step] = start;
        depth = std::max(depth, step + 1);
      }
      if (depth == step_count_) break;
    }
    return Value::of_int(static_cast<int64_t>(depth));
  }

  Nanos within_;
  size_t step_count_;
};

}  // namespace

std::unique_ptr<Aggregate> make_window_funnel(const AggregateCall& call) {
  return make_aggregate<WindowFunnel>(call);
}

}  // namespace windrow
