#pragma once

#include <cmath>

#include "compute/aggregate/column_aggregate.h"

namespace windrow {

/// The sample variance. Welford's update and Chan's merge never subtract two large sums of squares.
struct Variance {
  struct State {
    double count;
    double mean;
    double squares;  ///< The sum of squared distances from the mean.

    static void fields(auto& self, auto& archive) { archive(self.count, self.mean, self.squares); }
  };

  static void add(State& state, const Row& row) {
    if (!row.value().is_null()) add_number(state, row.value().as_number());
  }

  static void add_number(State& state, double value) {
    const double distance = value - state.mean;
    state.count += 1;
    state.mean += distance / state.count;
    state.squares += distance * (value - state.mean);
  }

  static void merge(State& state, const State& other) {
    if (other.count == 0) return;
    const double distance = other.mean - state.mean;
    const double share = other.count / (state.count + other.count);
    state.squares += other.squares + state.count * share * distance * distance;
    state.mean += distance * share;
    state.count += other.count;
  }

  static Value finish(const State& state, Arena& /*arena*/) {
    return state.count < 2 ? Value::null() : Value::of_float(state.squares / (state.count - 1));
  }
};

struct PopulationVariance : Variance {
  static Value finish(const State& state, Arena& /*arena*/) {
    return state.count == 0 ? Value::null() : Value::of_float(state.squares / state.count);
  }
};

template <class OfVariance>
struct Stddev : OfVariance {
  static Value finish(const Variance::State& state, Arena& arena) {
    const Value variance = OfVariance::finish(state, arena);
    return variance.is_null() ? variance : Value::of_float(std::sqrt(variance.as_float()));
  }
};

}  // namespace windrow
