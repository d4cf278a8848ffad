#pragma once

#include <cmath>

#include "compute/aggregate/column_aggregate.h"
#include "compute/aggregate/owned_value.h"

namespace windrow {

/// Returns greater if `a` is the more extreme. Text always loses to a number or a time, since it is
/// a stray word from live input that came before the column's type was known.
template <bool kGreatest>
std::weak_ordering compare_extremes(const Value& a, const Value& b) {
  const bool has_stray_word = (a.kind() == Kind::kText) != (b.kind() == Kind::kText);
  return kGreatest && !has_stray_word ? compare(a, b) : compare(b, a);
}

/// The least or the greatest value, of numbers, times or text.
template <bool kGreatest>
struct Extreme {
  using State = OwnedValue;

  static void add(State& state, const Row& row) { offer(state, *state, row.value()); }
  /// Replaces a null with the other state, since a branch on empty states would be mispredicted.
  static void merge(State& state, const State& other) {
    offer(state, state->or_else(*other), other->or_else(*state));
  }
  static Value finish(const State& state, Arena& arena) { return state->copied_to(arena); }
  static bool finish_alike(const State& a, const State& b, Value& result) {
    return pick_alike(a->or_else(*b), b->or_else(*a), [&](const Value& best) { result = best; });
  }

 private:
  template <class Number>
  static Number better(Number a, Number b) {
    return kGreatest ? std::max(a, b) : std::min(a, b);
  }

  /// The fast path for two values of one form but NaN, which gives the better one to `take`. Which
  /// wins is hard to predict, so it does not branch on that.
  static bool pick_alike(const Value& a, const Value& b, const auto& take) {
    const uint32_t form = b.form();
    if (a.form() != form || b.is_view()) return false;
    if (b.kind() != Kind::kFloat) {
      take(Value::of_form(form, better(a.as_int(), b.as_int())));
      return true;
    }
    if (std::isunordered(a.as_float(), b.as_float())) [[unlikely]]
      return false;
    take(Value::of_float(better(a.as_float(), b.as_float())));
    return true;
  }

  static void offer(State& state, const Value& held, const Value& value) {
    if (pick_alike(held, value, [&](const Value& best) { state.set_number(best); })) return;
    if (state->is_null()) {
      state = OwnedValue(value);
    } else if (!value.is_null()) {
      offer_other(state, value);
    }
  }

  [[gnu::noinline]] static void offer_other(State& state, const Value& value) {
    if (!value.is_number() || !state->is_number() || prints_alike(*state, value)) {
      if (compare_extremes<kGreatest>(value, *state) > 0) state = OwnedValue(value);
    } else if (value.is_exact() && state->is_exact()) {
      offer_exact(state, value);
    } else {
      // Unlike `better`, this takes NaN as the greatest number.
      const Value& winner = compare_extremes<kGreatest>(value, *state) > 0 ? value : *state;
      state = OwnedValue(Value::of_float(winner.as_number()));
    }
  }

  /// True for two fractions parsed from text, whose scales do not affect how they print.
  static bool prints_alike(const Value& a, const Value& b) {
    return a.scale() > 0 && b.scale() > 0 && !a.as_decimal().is_fixed && !b.as_decimal().is_fixed;
  }

  /// The winner gets the greater scale, so the result prints as a fraction if any value was one.
  static void offer_exact(State& state, const Value& value) {
    const Decimal held = state->as_decimal();
    const Decimal offered = value.as_decimal();
    const auto order = compare(offered, held);
    Decimal winner = (kGreatest ? order > 0 : order < 0) ? offered : held;
    std::optional<Decimal> finer = rescale(winner, std::max(held.scale, offered.scale));
    if (!finer && winner.scale == 0) finer = rescale(winner, 1);
    winner = finer.value_or(winner);
    winner.is_fixed = held.is_fixed && offered.is_fixed;
    state = OwnedValue(Value::viewing(winner));
  }
};

using Min = Extreme<false>;
using Max = Extreme<true>;

}  // namespace windrow
