#pragma once

#include <algorithm>

#include "compute/aggregate/column_aggregate.h"

namespace windrow {

struct Counter {
  using State = int64_t;
  static void merge(State& state, const State& other) { state += other; }
  static Value finish(const State& state, Arena& /*arena*/) { return Value::of_int(state); }
};

struct CountRows : Counter {
  static void add(State& state, const Row& /*row*/) { ++state; }
};

struct CountValues : Counter {
  static void add(State& state, const Row& row) { state += row.value().is_null() ? 0 : 1; }
};

struct CountIf : Counter {
  static void add(State& state, const Row& row) { state += row.value().is_true() ? 1 : 0; }
};

/// Gives `kDecider` if any value is that, so it is `bool_or` for true and `bool_and` for false.
template <bool kDecider>
struct AnyIs {
  /// It is 0 with no values, 1 if none decides, and 2 if one does.
  using State = int64_t;

  static void add(State& state, const Row& row) {
    if (!row.value().is_null()) merge(state, row.value().is_true() == kDecider ? 2 : 1);
  }
  static void merge(State& state, const State& other) { state = std::max(state, other); }
  static Value finish(const State& state, Arena& /*arena*/) {
    return state == 0 ? Value::null() : Value::of_bool((state == 2) == kDecider);
  }
};

using BoolOr = AnyIs<true>;
using BoolAnd = AnyIs<false>;

}  // namespace windrow
