#pragma once

#include <string>

#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/total.h"

namespace windrow {

class Sum {
 public:
  using State = Total;

  static constexpr bool kMayFail = true;

  explicit Sum(const AggregateCall& call) : label_(call.label) {}

  static void add(State& state, const Row& row) { state.add(row.value()); }
  static void merge(State& state, const State& other) { state.merge(other); }
  static bool finish_alike(const State& a, const State& b, Value& result) {
    return a.sum_alike(b, result);
  }

  Value finish(const State& state, Arena& arena) const {
    const std::optional<Value> sum = state.sum(arena);
    return sum ? *sum : failure(state, arena);
  }

 private:
  [[gnu::cold, gnu::noinline]] Value failure(const State& state, Arena& arena) const {
    return Value::of_text(arena.copy(
        fmt::format("{} does not fit {}; sum(float(...)) gives a rounded sum", label_,
                    state.has_decimals() ? "a decimal of 38 digits" : "a 64-bit integer")));
  }

  std::string label_;
};

struct Mean {
  struct State {
    Total total;
    int64_t count;

    static void fields(auto& self, auto& archive) { archive(self.total, self.count); }
  };

  static void add(State& state, const Row& row) {
    state.total.add(row.value());
    state.count += row.value().is_null() ? 0 : 1;
  }

  static void merge(State& state, const State& other) {
    state.total.merge(other.total);
    state.count += other.count;
  }

  static Value finish(const State& state, Arena& /*arena*/) {
    if (state.count == 0) return Value::null();
    return Value::of_float(state.total.mean(state.count));
  }
};

}  // namespace windrow
