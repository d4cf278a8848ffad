#pragma once

#include <cmath>

#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/moments.h"

namespace windrow {

/// The sample variance.
struct Variance {
  using State = Moments;

  static void add(State& state, const Row& row) {
    if (!row.value().is_null()) state.add(row.value());
  }

  static void merge(State& state, const State& other) {
    if (other.count() > 0) state.merge(other);
  }

  static Value finish(const State& state, Arena& /*arena*/) {
    return state.count() < 2 ? Value::null()
                             : Value::of_float(state.squares() / (state.count() - 1));
  }
};

struct PopulationVariance : Variance {
  static Value finish(const State& state, Arena& /*arena*/) {
    return state.count() == 0 ? Value::null() : Value::of_float(state.squares() / state.count());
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
