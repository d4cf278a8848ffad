#pragma once

#include "aggregate/column_aggregate.h"
#include "aggregate/owned_value.h"

namespace windrow {

/// The least or the greatest value, of numbers, times or text.
template <bool kGreatest>
struct Extreme {
  using State = OwnedValue;

  static void add(State& state, const Row& row) { offer(state, row.value()); }
  static void merge(State& state, const State& other) { offer(state, *other); }
  static Value finish(const State& state, Arena& arena) { return state->copied_to(arena); }

 private:
  template <class Number>
  static Number better(Number a, Number b) {
    return kGreatest ? std::max(a, b) : std::min(a, b);
  }

  static void offer(State& state, const Value& value) {
    // Which number wins is hard to predict, so these two paths do not branch on it.
    if (value.kind() == Kind::kFloat && state->kind() == Kind::kFloat) {
      state.set_number(Value::of_float(better(state->as_float(), value.as_float())));
    } else if (value.kind() == Kind::kInt && state->kind() == Kind::kInt) {
      state.set_number(Value::of_int(better(state->as_int(), value.as_int())));
    } else if (state->is_null()) {
      state = OwnedValue(value);
    } else if (!value.is_null()) {
      offer_other(state, value);
    }
  }

  [[gnu::noinline]] static void offer_other(State& state, const Value& value) {
    if (value.is_number() && state->is_number()) {
      state.set_number(Value::of_float(better(state->as_number(), value.as_number())));
    } else if (kGreatest ? compare(value, *state) > 0 : compare(value, *state) < 0) {
      state = OwnedValue(value);
    }
  }
};

using Min = Extreme<false>;
using Max = Extreme<true>;

}  // namespace windrow
