#include "io/columnar/stored_value.h"

#include <charconv>
#include <cmath>

#include "table/value_text.h"

namespace windrow {
namespace {

using Int128 = __int128_t;

Int256 widened(Int128 number) {
  const uint64_t sign = number < 0 ? ~uint64_t{0} : 0;
  return {static_cast<uint64_t>(number), static_cast<uint64_t>(number >> 64), sign, sign};
}

std::optional<Int128> within_bits(std::optional<Int128> number, int bits,
                                  bool is_unsigned = false) {
  const Int128 end = Int128{1} << (is_unsigned ? bits : bits - 1);
  return number && *number < end && *number >= (is_unsigned ? 0 : -end) ? number : std::nullopt;
}

std::optional<Int128> in_units(std::optional<WideNanos> nanos, Nanos unit) {
  return nanos && *nanos % unit == 0 ? std::optional(*nanos / unit) : std::nullopt;
}

/// The number times 10^`scale`, if that is whole and has at most 38 digits.
std::optional<Int128> unscaled_number(const Value& cell, int scale) {
  if (cell.kind() == Kind::kText) {
    const auto wide = parse_unscaled(cell.as_text(), kMaxDecimalPrecision, scale);
    if (wide) return static_cast<Int128>(__uint128_t{(*wide)[1]} << 64 | (*wide)[0]);
    return std::nullopt;
  }
  if (!cell.is_number()) return std::nullopt;
  std::optional<Decimal> exact = cell.is_exact() ? cell.as_decimal() : to_decimal(cell.as_float());
  if (exact) exact = rescale(*exact, scale);
  return exact ? std::optional(exact->unscaled) : std::nullopt;
}

/// Returns the cell's time in nanoseconds since 1970, as a local time in `zone` if `is_local`.
std::optional<WideNanos> reading_of(const Value& cell, bool is_local, const Zone& zone) {
  std::optional<ClockReading> reading;
  if (cell.kind() == Kind::kTime) reading = ClockReading{cell.as_time(), false};
  if (cell.kind() == Kind::kText) reading = parse_timestamp(cell.as_text());
  if (!reading) return std::nullopt;
  if (reading->is_local == is_local) return reading->nanos;
  const Instant near = clamp_to_time(reading->nanos);
  return is_local ? reading->nanos + zone.period_at(near).offset
                  : reading->nanos - zone.readings_at(near).offset;
}

std::optional<Int128> day_in_zone(const Value& cell, const Zone& zone) {
  const std::optional<WideNanos> reading = reading_of(cell, true, zone);
  if (!reading) return std::nullopt;
  const WideNanos day = wide_floor_div(*reading, kDay);
  const bool is_first_instant =
      day * kDay == *reading ||
      (cell.kind() == Kind::kTime && zone.to_instant(clamp_to_time(day * kDay)) == cell.as_time());
  return is_first_instant ? std::optional(day) : std::nullopt;
}

std::optional<Int128> narrow_integer(const Value& cell, const Type& type, bool is_time,
                                     const ArrayStyle& style) {
  const auto number = [&] {
    if (!is_time) return unscaled_number(cell, type.scale);
    const auto unit = static_cast<Nanos>(*style.times.epoch_unit / power_of_ten(type.scale));
    return in_units(reading_of(cell, false, style.input_zone), unit);
  };
  switch (type.id) {
    case TypeId::kInteger: return within_bits(number(), type.bits, type.is_unsigned);
    case TypeId::kDecimal: {
      const std::optional<Int128> unscaled = number();
      return unscaled && fits_precision({*unscaled}, type.precision) ? unscaled : std::nullopt;
    }
    case TypeId::kDate: return within_bits(day_in_zone(cell, style.input_zone), 32);
    case TypeId::kTimestamp:
      return within_bits(in_units(reading_of(cell, !type.zone, style.input_zone), type.unit), 64);
    case TypeId::kTimeOfDay:
      if (cell.kind() != Kind::kText) return std::nullopt;
      return in_units(parse_time_of_day(cell.as_text()), type.unit);
    default: return within_bits(unscaled_number(cell, fraction_digits(type.unit)), 64);
  }
}

}  // namespace

std::optional<double> stored_float(const Value& cell, int bits) {
  double number = 0;
  std::optional<Int128> whole;
  if (cell.kind() == Kind::kText) {
    const std::string_view text = cell.as_text();
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    if (text.find_first_of(".eE") == std::string_view::npos) whole = unscaled_number(cell, 0);
  } else if (cell.is_number()) {
    number = cell.as_number();
    if (cell.is_exact() && cell.scale() == 0) whole = cell.as_decimal().unscaled;
  } else {
    return std::nullopt;
  }
  const double stored = bits == 32 ? static_cast<float>(number) : number;
  if (std::isfinite(number) && !std::isfinite(stored)) return std::nullopt;
  if (whole && static_cast<Int128>(stored) != *whole) return std::nullopt;
  if (bits == 64 && is_long_amount(cell) && compare(Value::of_float(stored), cell) != 0)
    return std::nullopt;
  return stored;
}

std::optional<Int256> stored_integer(const Value& cell, const Type& stored, bool is_time,
                                     const ArrayStyle& style) {
  const bool is_wide_decimal = stored.precision > kMaxDecimalPrecision || stored.scale < 0 ||
                               stored.scale > kMaxDecimalPrecision;
  if (is_wide_decimal) return parse_unscaled(to_text(cell), stored.precision, stored.scale);
  const std::optional<Int128> number = narrow_integer(cell, stored, is_time, style);
  return number ? std::optional(widened(*number)) : std::nullopt;
}

}  // namespace windrow
