#pragma once

// The statistics of two columns. As in SQL, the dependent column `y` is the first argument, and a
// row counts only if it has both values. Undefined results are null or NaN just where DuckDB's are.

#include <algorithm>
#include <cmath>
#include <optional>

#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/moments.h"

namespace windrow {

struct CoMoments {
  Moments y;
  Moments x;
  double products;  ///< The sum of the products of both distances from the means.

  double count() const { return x.count(); }
  static void fields(auto& self, auto& archive) { archive(self.y, self.x, self.products); }
};

/// `Statistic` is given at least one pair.
template <std::optional<double> (*Statistic)(const CoMoments&)>
struct OfPairs {
  using State = CoMoments;

  static void add(State& state, const Row& row) {
    if (row.value().is_null() || row.argument(1).is_null()) return;
    state.products += state.x.add(row.argument(1)).before * state.y.add(row.value()).after;
  }

  static void merge(State& state, const State& other) {
    if (other.count() == 0) return;
    const double weight = state.count() * other.count() / (state.count() + other.count());
    state.products += other.products + weight * state.x.merge(other.x) * state.y.merge(other.y);
  }

  static Value finish(const State& state, Arena& /*arena*/) {
    const std::optional<double> result = state.count() == 0 ? std::nullopt : Statistic(state);
    return result ? Value::of_float(*result) : Value::null();
  }
};

inline std::optional<double> population_covariance(const CoMoments& pairs) {
  return pairs.products / pairs.count();
}

inline std::optional<double> sample_covariance(const CoMoments& pairs) {
  if (pairs.count() < 2) return std::nullopt;
  return pairs.products / (pairs.count() - 1);
}

inline std::optional<double> correlation(const CoMoments& pairs) {
  // One root rounds less than two, but the product under it may leave the range of floats.
  const double both = pairs.x.squares() * pairs.y.squares();
  const double spread = std::isnormal(both)
                            ? std::sqrt(both)
                            : std::sqrt(pairs.x.squares()) * std::sqrt(pairs.y.squares());
  return spread > 0 ? std::clamp(pairs.products / spread, -1.0, 1.0) : NAN;
}

inline std::optional<double> regression_slope(const CoMoments& pairs) {
  return pairs.x.squares() > 0 ? pairs.products / pairs.x.squares() : NAN;
}

inline std::optional<double> regression_intercept(const CoMoments& pairs) {
  if (pairs.x.squares() == 0) return std::nullopt;
  return pairs.y.mean() - pairs.products / pairs.x.squares() * pairs.x.mean();
}

inline std::optional<double> regression_r2(const CoMoments& pairs) {
  if (pairs.x.squares() == 0) return std::nullopt;
  return pairs.y.squares() == 0 ? 1 : std::pow(correlation(pairs).value_or(NAN), 2);
}

}  // namespace windrow
