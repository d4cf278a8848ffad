#include "compute/aggregate/moments.h"

#include <cmath>
#include <utility>

#include "table/decimal.h"

namespace windrow {
namespace {

/// Returns the nearest float, and what that leaves of `number`.
std::pair<double, double> as_two_floats(__int128 number) {
  const auto nearest = static_cast<double>(number);
  return {nearest, static_cast<double>(number - static_cast<__int128>(nearest))};
}

/// Returns `exact` less the float that is `nearest` to it. That does not depend on its scale.
double rounding_error(const Decimal& exact, double nearest) {
  constexpr int64_t kWholeFloats = int64_t{1} << 53;
  constexpr int kLargestShortScale = 18;
  if (exact.unscaled > -kWholeFloats && exact.unscaled < kWholeFloats &&
      exact.scale <= kLargestShortScale) {
    const auto digits = static_cast<double>(static_cast<int64_t>(exact.unscaled));
    const auto unit = static_cast<double>(static_cast<int64_t>(power_of_ten(exact.scale)));
    return std::fma(-nearest, unit, digits) / unit;
  }
  const Decimal shortest = trim_zeros(exact);
  const auto [digits, further_digits] = as_two_floats(shortest.unscaled);
  const auto [unit, rest_of_unit] = as_two_floats(power_of_ten(shortest.scale));
  return (std::fma(-nearest, unit, digits) + further_digits - nearest * rest_of_unit) / unit;
}

}  // namespace

double Moments::measure(const Value& number) {
  const double nearest = number.as_number();
  if (count_ == 0) origin_ = nearest;
  if (!is_near(nearest)) {
    drop_origin();
    return nearest;
  }
  const double error = number.is_exact() ? rounding_error(number.as_decimal(), nearest) : 0;
  return (nearest - origin_) + error;
}

void Moments::fields(const Moments& self, Saver& saver) {
  if (self.origin_ == 0) return saver(self.count_, self.mean_, self.squares_);
  saver(-self.count_, self.mean_, self.squares_, self.origin_);
}

void Moments::fields(Moments& self, Loader& loader) {
  loader(self.count_, self.mean_, self.squares_);
  self.origin_ = self.count_ < 0 ? loader.next<double>() : 0;
  self.count_ = std::abs(self.count_);
}

}  // namespace windrow
