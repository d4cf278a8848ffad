#pragma once

#include <cmath>
#include <optional>

#include "base/saved.h"
#include "table/value.h"

namespace windrow {

/// A sum of numbers. Integers and decimals are added exactly, at the greatest scale among them, so
/// their order never matters. Floats are summed separately with error compensation, so their order
/// hardly ever matters.
///
/// The exact part usually fits 64 bits. A wide one also uses the storage of the floats, and is
/// rounded once if a float is added or if it outgrows those 192 bits.
class Total {
 public:
  /// `number` may be null.
  void add(const Value& number) {
    if (number.kind() == Kind::kFloat && (shape_ & kIsWide) == 0) {
      add_float(number.as_float());
      shape_ |= kHasFloats;
    } else if (number.is_view() || !add_alike(number.as_int(), number.form())) [[unlikely]] {
      if (!number.is_null()) add_unlike(number);
    }
  }

  void merge(const Total& other) {
    if (!merge_alike(other)) [[unlikely]]
      merge_unlike(other);
  }

  /// The fast path for the sum of two totals. It returns false unless they have one form.
  bool sum_alike(const Total& other, Value& sum) const {
    Total both = *this;
    if (!both.merge_alike(other)) return false;
    sum = both.shape_ == kHasFloats ? Value::of_float(both.float_sum())
                                    : Value::of_form(both.shape_, both.digits_);
    return true;
  }

  /// The sum, which is null if nothing was added. Nothing if it does not fit its type.
  std::optional<Value> sum(Arena& arena) const {
    if (shape_ < kHasFloats) return Value::of_form(shape_, digits_);
    if (shape_ == kHasFloats) return Value::of_float(float_sum());
    return unusual_sum(arena);
  }

  /// The float that is nearest to the sum divided by `count`.
  double mean(int64_t count) const {
    return shape_ == kHasFloats ? float_sum() / static_cast<double>(count) : exact_mean(count);
  }

  bool has_decimals() const { return exact_part().kind() == Kind::kDecimal; }

  static void fields(const Total& self, Saver& saver);
  static void fields(Total& self, Loader& loader);

 private:
  struct Floats {
    double sum = 0;
    double rounded_off = 0;
  };
  /// The exact part in any width.
  struct Exact;

  static constexpr uint32_t kHasFloats = 1U << 16;
  static constexpr uint32_t kIsWide = 1U << 17;

  /// Returns false and changes nothing if the forms differ or the sum needs more than 64 bits.
  bool add_alike(int64_t digits, uint32_t form) {
    // One unpredictable branch is avoided here: `clash` is zero if the total is empty or has
    // `form`.
    const uint64_t clash = uint64_t{shape_} * (shape_ ^ form);
    int64_t result = 0;
    if (clash != 0 || __builtin_add_overflow(digits_, digits, &result)) return false;
    digits_ = result;
    shape_ = form;
    return true;
  }

  /// Returns false and changes nothing unless the totals have one form, or either is empty.
  bool merge_alike(const Total& other) {
    const uint32_t both = shape_ | other.shape_;
    if (both != kHasFloats)
      return both < kHasFloats && add_alike(other.digits_, other.shape_ != 0 ? other.shape_ : both);
    merge_floats(other);
    return true;
  }

  void add_float(double value) {  // Knuth's two-sum
    const double result = floats_.sum + value;
    const double taken = result - floats_.sum;
    floats_.rounded_off += (floats_.sum - (result - taken)) + (value - taken);
    floats_.sum = result;
  }

  void merge_floats(const Total& other) {
    add_float(other.floats_.sum);
    floats_.rounded_off += other.floats_.rounded_off;
    shape_ |= kHasFloats;
  }

  double float_sum() const {
    return std::isfinite(floats_.sum) ? floats_.sum + floats_.rounded_off : floats_.sum;
  }

  /// A value with the exact part's kind and scale. Its digits are right unless the total is wide.
  Value exact_part() const { return Value::of_form(shape_ % kHasFloats, digits_); }
  /// The unscaled exact part is `high_part() * 2^64 + digits_`.
  __int128 high_part() const;
  /// The exact part, if it has at most 38 digits.
  std::optional<Decimal> exact_decimal() const;
  double exact_quotient(int64_t divisor) const;

  void add_unlike(const Value& number);
  void merge_unlike(const Total& other);
  bool add_coarser(const Value& number);
  bool add_decimal(const Decimal& addend, Kind kind);
  void set_exact(__int128 high, int64_t low, uint32_t form);
  void round_exact_part();
  std::optional<Value> unusual_sum(Arena& arena) const;
  double exact_mean(int64_t count) const;

  Floats floats_;       ///< In a wide total these bytes are an integer that counts units of 2^64.
  int64_t digits_ = 0;  ///< The unscaled exact part, or its low part in a wide total.
  uint32_t shape_ = 0;  ///< The exact part's `Value::form`, with kHasFloats or kIsWide.
};

}  // namespace windrow
