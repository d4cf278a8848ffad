#include "aggregate/top_k.h"

#include "aggregate/column_aggregate.h"
#include "aggregate/ranking.h"
#include "aggregate/tally.h"

namespace windrow {
namespace {

/// Every value is counted, since one that is rare in each slice may still win in the window.
class TopK {
 public:
  using Running = Ranking;

  /// Values are ranked only when a result is due, and stay ranked for the next one.
  struct State {
    mutable Tally fresh;
    mutable std::unique_ptr<Ranking> ranked;
  };

  explicit TopK(const AggregateCall& call) : count_(static_cast<size_t>(call.parameter)) {}

  static void add(State& state, const Row& row) {
    if (!row.value().is_null()) state.fresh.add(ValueKey(row.value()), 1);
  }

  static void merge(State& state, const State& other) { pour(other, state.fresh, 1); }
  static void track(Running& running, const State& slice) { pour(slice, running, 1); }
  static void untrack(Running& running, const State& slice) { pour(slice, running, -1); }

  Value finish(const State& state, Arena& arena) const {
    if (!state.ranked) state.ranked = std::make_unique<Ranking>();
    state.fresh.for_each(
        [&](const ValueKey& key, int64_t times) { state.ranked->add(key, times); });
    state.fresh.clear();
    return state.ranked->top(count_, arena);
  }
  Value finish(const Running& running, Arena& arena) const { return running.top(count_, arena); }

 private:
  template <class Counts>
  static void pour(const State& state, Counts& into, int64_t sign) {
    const auto add_to = [&](const ValueKey& key, int64_t times) { into.add(key, sign * times); };
    state.fresh.for_each(add_to);
    if (state.ranked) state.ranked->for_each(add_to);
  }

  size_t count_;
};

}  // namespace

std::unique_ptr<Aggregate> make_top_k(const AggregateCall& call) {
  return make_aggregate<TopK>(call);
}

}  // namespace windrow
