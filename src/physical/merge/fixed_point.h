// Doubles as totals of up to 128 bits, and back.
#pragma once

#include <algorithm>

#include "storage/encoding.h"
#include "types/ordinal.h"

namespace sluice::physical {

// The exponents within which scaling a rounded quotient cannot round it again.
inline constexpr int kSafeExponent = 800;

// The unit of a range's values is 2 to this.
inline int unit_of(const ExponentRange& range) { return range.low < range.high ? range.low : 0; }
// Of those values, in that unit.
inline int bits_of(const ExponentRange& range) { return std::max(range.high - range.low, 0); }

// value / 2^unit, which must be whole and fit. Any other value gives an arbitrary number.
inline i128 in_units(double value, int unit) {
  const auto [mantissa, exponent] = unpack(value);
  const int shift = exponent - unit;
  const u128 size = u128{mantissa >> std::clamp(-shift, 0, 63)} << std::clamp(shift, 0, 127);
  const auto sign = static_cast<u128>(i128{std::bit_cast<i64>(value) >> 63});
  return static_cast<i128>((size ^ sign) - sign);
}

// Keeps 63 bits, the last of which says whether any were lost, so the conversion rounds once.
inline double nearest(u128 value, bool inexact) {
  const int dropped = std::max(bits_in(value) - 63, 0);
  const u128 kept = value >> dropped;
  const auto sticky = static_cast<i64>(inexact || (kept << dropped) != value);
  return static_cast<double>(static_cast<i64>(kept) | sticky) * power_of_two(dropped);
}

// total / divisor, rounded once.
[[gnu::always_inline]] inline double quotient(i128 total, u64 divisor) {
  u128 size = magnitude(total);
  double result = 0;
  if (divisor == 1 || size == 0) {
    result = nearest(size, false);
  } else if (bits_in(size | divisor) <= 53) {
    result = static_cast<double>(static_cast<i64>(size)) / static_cast<double>(divisor);
  } else {
    // The quotient then has 62 or 63 bits, which one instruction finds.
    const int shift = 62 + bits_in(divisor) - bits_in(size);
    const bool cut = shift < 0 && (size >> -shift) << -shift != size;
    size = shift < 0 ? size >> -shift : size << shift;
    const u128 whole = size / divisor;
    result = nearest(whole, cut || whole * divisor != size) * power_of_two(-shift);
  }
  return total < 0 ? -result : result;
}

}  // namespace sluice::physical
