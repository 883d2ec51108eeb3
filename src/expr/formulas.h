// The numeric formulas behind casts and rounding, one value at a time. Each rounds where DuckDB
// does, so none may be rearranged, and device kernels must follow them step for step.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "table/type.h"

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

template <typename Real>
Real integer_to_real(i64 value) {
  return static_cast<Real>(value);
}

// A HUGEINT, or a decimal of more than 18 digits: each word is rounded, then their sum.
template <typename Real>
Real integer_to_real(i128 value) {
  const auto low = static_cast<u64>(value);
  const auto high = static_cast<i64>(value >> 64);
  if (high == -1) return static_cast<Real>(-static_cast<double>(~low) - 1);
  return static_cast<Real>(static_cast<double>(low) + (static_cast<double>(high) * 0x1p64));
}

// `unit` is 10^scale. A value too long for the mantissa converts its two parts separately.
template <typename Real, typename T>
Real decimal_to_real(T unscaled, T unit, Real real_unit) {
  constexpr T kLargestExact = T{1} << std::numeric_limits<Real>::digits;
  if (unscaled >= -kLargestExact && unscaled <= kLargestExact) {
    return integer_to_real<Real>(unscaled) / real_unit;
  }
  return integer_to_real<Real>(unscaled / unit) +
         (integer_to_real<Real>(unscaled % unit) / real_unit);
}

// Halves go to the even integer. The cast fails if this is out of the type's range, or if the
// value itself is below the type's least: -0.4 is no UTINYINT.
inline double real_to_integer(double value) { return std::nearbyint(value); }

// The unscaled value. Halves go away from zero, and a FLOAT's product is rounded to a float again.
inline double real_to_decimal(double value, double unit, bool from_float) {
  const double rounded = std::round(value * unit);
  return from_float ? static_cast<float>(rounded) : rounded;
}

// How many digits may be zeroed. DuckDB gives 0 beyond that, even where rounding would carry.
inline int most_zeroed_digits(Type type) {
  if (type.id == TypeId::Decimal) return type.precision - type.scale - 1;
  return type.storage() == Storage::Wide ? 38 : 18;
}

// `unit` is pow(10, abs(digits)). A FLOAT is rounded as a double, and then to a float.
inline double round_real(double value, double unit, bool negative_digits) {
  if (negative_digits) {
    const double rounded = std::round(value / unit) * unit;
    return std::isfinite(rounded) ? rounded : 0;
  }
  const double rounded = std::round(value * unit) / unit;
  return std::isfinite(rounded) ? rounded : value;
}

}  // namespace sluice
