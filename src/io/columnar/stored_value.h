#pragma once

#include <optional>

#include "io/columnar/stored_text.h"
#include "table/type.h"
#include "table/value.h"
#include "time/time_writer.h"

namespace windrow {

/// The settings that decide how times are stored.
struct ArrayStyle {
  TimeStyle times;
  Zone input_zone;  ///< The zone in which dates and timestamps without one were read.
  /// If set, a double takes an amount only as `stored_float` does, and not by rounding it.
  bool keeps_amounts = false;
};

/// True for a decimal with so few places that it is an amount, such as money, and not a printed
/// float, and with so many digits that a double may not hold it.
inline bool is_long_amount(const Value& cell) {
  constexpr int kMostPlaces = 4;
  constexpr int64_t kSafeDigits = 1'000'000'000'000'000;
  return cell.kind() == Kind::kDecimal && cell.scale() <= kMostPlaces &&
         (cell.is_view() || cell.as_int() >= kSafeDigits || cell.as_int() <= -kSafeDigits);
}

// These functions invert CellMaker's conversions, and also accept a cell's text form. Each returns
// nothing for a cell that the type cannot hold exactly.

/// A decimal fraction becomes the nearest float, but a whole number must fit exactly, and a
/// long amount must read back from a double with the same digits.
std::optional<double> stored_float(const Value& cell, int bits);

/// Returns the integer that encodes the cell in `stored`, which is a fixed-width type other than a
/// float. `is_time` says that the cell is a time, even if the stored type is a number.
std::optional<Int256> stored_integer(const Value& cell, const Type& stored, bool is_time,
                                     const ArrayStyle& style);

}  // namespace windrow
