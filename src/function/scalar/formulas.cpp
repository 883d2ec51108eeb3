// A power of ten is 5^n * 2^n, and floats take the second factor as a change of exponent.
#include "function/scalar/formulas.h"

#include <bit>

namespace sluice {
namespace {

u128 power_of_five(int exponent) { return static_cast<u128>(power_of_ten(exponent)) >> exponent; }

int leading_zeros(u128 value) {
  const auto high = static_cast<u64>(value >> 64);
  return high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<u64>(value));
}

// The whole part of a * b / 2^shift, which must fit.
u128 shifted_product(u64 a, u128 b, int shift) {
  if (shift <= 0) return (a * b) << -shift;
  const u128 low = u128{a} * static_cast<u64>(b);
  const u128 high = (a * (b >> 64)) + (low >> 64);
  if (shift < 64) return (high << (64 - shift)) | (static_cast<u64>(low) >> shift);
  return shift < 192 ? high >> (shift - 64) : 0;
}

}  // namespace

// The quotient has more bits than a double, and its last is set if any were lost after it.
template <typename Real>
Real long_decimal_to_real(i128 unscaled, int scale) {
  if (unscaled == 0) return 0;
  const u128 divisor = power_of_five(scale);
  int shift = leading_zeros(magnitude(unscaled));
  const u128 dividend = magnitude(unscaled) << shift;
  u128 quotient = dividend / divisor;
  u128 rest = dividend - (quotient * divisor);
  if (quotient >> 64 == 0) {
    shift += 32;
    quotient = (quotient << 32) + ((rest << 32) / divisor);
    rest = (rest << 32) % divisor;
  }
  const Real size = std::ldexp(static_cast<Real>(quotient | (rest != 0 ? 1 : 0)), -shift - scale);
  return unscaled < 0 ? -size : size;
}

template float long_decimal_to_real<float>(i128, int);
template double long_decimal_to_real<double>(i128, int);

std::optional<i128> real_to_long_decimal(double value, int scale) {
  // Beyond every decimal, but twice this still fits 128 bits.
  constexpr double kTooLarge = 1.5e38;
  if (!std::isfinite(value) || std::abs(value) * real_power_of_ten(scale) > kTooLarge)
    return std::nullopt;
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const auto mantissa =
      static_cast<u64>(std::ldexp(std::frexp(std::abs(value), &exponent), kDigits));
  const u128 halves =
      shifted_product(mantissa, power_of_five(scale), kDigits - exponent - scale - 1);
  const auto size = static_cast<i128>((halves + 1) / 2);
  return value < 0 ? -size : size;
}

}  // namespace sluice
