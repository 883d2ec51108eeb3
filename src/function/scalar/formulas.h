// The numeric formulas behind casts and rounding, one value at a time. Device kernels must give
// the same bits, so none may be rearranged.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "types/type.h"

namespace sluice {

// The double nearest to 10^exponent, for exponents up to 38.
inline double real_power_of_ten(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<double, 39> powers{};
    for (size_t i = 0; i < powers.size(); ++i) {
      powers[i] = static_cast<double>(power_of_ten(static_cast<int>(i)));
    }
    return powers;
  }();
  return kPowers[static_cast<size_t>(exponent)];
}

// These two take a positive divisor, as `floor_div` does. Neither can overflow.
template <typename T>
constexpr T divide_upwards(T value, T divisor) {
  return (value / divisor) + (value % divisor > 0 ? 1 : 0);
}

// Halves go away from zero. The divisor is a power of ten, at least 10.
template <typename T>
constexpr T divide_to_nearest(T value, T divisor) {
  const T rest = value % divisor;
  return (value / divisor) + (rest >= divisor / 2 ? 1 : 0) - (rest <= -divisor / 2 ? 1 : 0);
}

// The greatest scale whose power of ten a float or a double holds exactly.
template <typename Real>
inline constexpr int kMostExactScale = sizeof(Real) == sizeof(float) ? 10 : 22;

template <typename Real>
Real long_decimal_to_real(i128 unscaled, int scale);

// The nearest value. One division finds it if both operands are exact.
template <typename Real, typename T>
Real decimal_to_real(T unscaled, int scale) {
  constexpr T kLargestExact = T{1} << std::numeric_limits<Real>::digits;
  if (unscaled < -kLargestExact || unscaled > kLargestExact || scale > kMostExactScale<Real>)
    return long_decimal_to_real<Real>(unscaled, scale);
  return static_cast<Real>(static_cast<i64>(unscaled)) /
         static_cast<Real>(real_power_of_ten(scale));
}

// Halves go to the even integer. The cast fails if this is out of the type's range, or if the
// value itself is below the type's least: -0.4 is no UTINYINT.
inline double real_to_integer(double value) { return std::nearbyint(value); }

// Below this, a half has 15 digits at most, so no two of them share their nearest double.
inline constexpr double kShortDecimal = 1e14;

[[nodiscard]] std::optional<i128> real_to_long_decimal(double value, int scale);

// The nearest unscaled value, if 128 bits hold it. Halves go away from zero, and in a short decimal
// so does the double that stands for one: 0.15 is a little less than that, but becomes 0.2.
inline std::optional<i128> real_to_decimal(double value, int scale) {
  const double unit = real_power_of_ten(scale);
  const double size = std::abs(value) * unit;
  if (!std::isless(size, kShortDecimal) || scale > kMostExactScale<double>)
    return real_to_long_decimal(value, scale);
  const double rounded = std::round(size);
  const bool is_below_half = rounded - size == 0.5 && std::abs(value) < size / unit;
  const i64 whole = static_cast<i64>(rounded) - (is_below_half ? 1 : 0);
  return value < 0 ? -whole : whole;
}

// Rounding away more digits than this gives 0 for every value of the type.
inline int most_zeroed_digits(Type type) {
  if (type.id == TypeId::Decimal) return type.precision - type.scale;
  if (type.id == TypeId::BigInt) return 19;
  return type.storage() == Storage::Wide ? 38 : 18;
}

// As `std::round`, which compilers call for each row. The addend is just under a half.
inline double round_away(double value) {
  return std::trunc(value + std::copysign(0x1.fffffffffffffp-2, value));
}

// `unit` is pow(10, abs(digits)). A FLOAT is rounded as a double, and then to a float.
inline double round_real(double value, double unit, bool negative_digits) {
  if (negative_digits) {
    const double rounded = round_away(value / unit) * unit;
    return std::isfinite(rounded) ? rounded : 0;
  }
  const double rounded = round_away(value * unit) / unit;
  return std::isfinite(rounded) ? rounded : value;
}

}  // namespace sluice
