#pragma once

#include <cmath>
#include <string>

#include "aggregate/column_aggregate.h"

namespace windrow {

/// A sum of numbers. Integers are added exactly and apart from floats, and floats keep what each
/// addition rounded off, so that the order of rows hardly ever shows in the result.
class Total {
 public:
  void add(const Value& number) {
    if (number.kind() == Kind::kFloat) {
      add_float(number.as_float());
      has_floats_ = true;
    } else if (number.kind() == Kind::kInt) {
      add_integer(number.as_int());
      has_integers_ = true;
    }
  }

  void merge(const Total& other) {
    add_float(other.floats_);
    rounded_off_ += other.rounded_off_;
    add_integer(other.integers_);
    wraps_ += other.wraps_;
    has_floats_ |= other.has_floats_;
    has_integers_ |= other.has_integers_;
  }

  bool has_floats() const { return has_floats_; }
  bool has_integers() const { return has_integers_; }
  bool integers_fit() const { return wraps_ == 0; }
  int64_t integers() const { return integers_; }

  double as_float() const {
    if (!std::isfinite(floats_)) return floats_;
    Total all = *this;
    if (has_integers_) all.add_float(static_cast<double>(integers_) + wraps_ * 0x1p64);
    return all.floats_ + all.rounded_off_;
  }

  static void fields(auto& self, auto& archive) {
    archive(self.floats_, self.rounded_off_, self.integers_, self.wraps_, self.has_floats_,
            self.has_integers_);
  }

 private:
  void add_float(double value) {  // Knuth's two-sum
    const double sum = floats_ + value;
    const double taken = sum - floats_;
    rounded_off_ += (floats_ - (sum - taken)) + (value - taken);
    floats_ = sum;
  }

  void add_integer(int64_t value) {
    if (__builtin_add_overflow(integers_, value, &integers_)) wraps_ += value < 0 ? -1 : 1;
  }

  double floats_ = 0;
  double rounded_off_ = 0;
  int64_t integers_ = 0;
  int32_t wraps_ = 0;  ///< The integers add up to integers_ + wraps_ * 2^64.
  bool has_floats_ = false;
  bool has_integers_ = false;
};

class Sum {
 public:
  using State = Total;

  static constexpr bool kMayFail = true;

  explicit Sum(const AggregateCall& call)
      : why_not_(call.label +
                 " does not fit a 64-bit integer; sum(float(...)) gives a rounded sum") {}

  static void add(State& state, const Row& row) { state.add(row.value()); }
  static void merge(State& state, const State& other) { state.merge(other); }

  Value finish(const State& state, Arena& arena) const {
    if (state.has_floats()) return Value::of_float(state.as_float());
    if (!state.integers_fit()) return failure(arena);
    return state.has_integers() ? Value::of_int(state.integers()) : Value::null();
  }

 private:
  [[gnu::cold, gnu::noinline]] Value failure(Arena& arena) const {
    return Value::of_text(arena.copy(why_not_));
  }

  std::string why_not_;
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
    return Value::of_float(state.total.as_float() / static_cast<double>(state.count));
  }
};

}  // namespace windrow
