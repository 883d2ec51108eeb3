// A value's ordinal is an integer that sorts as the value does. An integer is its own ordinal.
// A float's comes from its bits: -0.0 is just below 0.0, and every NaN is one value above infinity.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "base/integers.h"

namespace sluice {

// Negative floats sort backwards. Flipping their magnitude mends that, and is its own inverse.
template <typename Bits>
constexpr Bits flip_negative(Bits bits) {
  // Signs are often random, so this must not branch.
  return bits ^ ((bits >> std::numeric_limits<Bits>::digits) & std::numeric_limits<Bits>::max());
}

inline i64 ordinal_of(double value) {
  return std::isnan(value) ? i64{0x7ff8} << 48 : flip_negative(std::bit_cast<i64>(value));
}

inline i64 ordinal_of(float value) {
  return std::isnan(value) ? 0x7fc00000 : flip_negative(std::bit_cast<i32>(value));
}

inline double double_at(i64 ordinal) { return std::bit_cast<double>(flip_negative(ordinal)); }

inline float float_at(i64 ordinal) {
  return std::bit_cast<float>(flip_negative(static_cast<i32>(ordinal)));
}

// A finite double's magnitude as mantissa * 2^exponent.
struct Unpacked {
  u64 mantissa;
  int exponent;
};

inline constexpr int kLeastExponent = -1074;
inline constexpr int kSignificandBits = 53;

// For exponents from -1022 to 1023.
inline double power_of_two(i64 exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
}

inline Unpacked unpack(double value) {
  const auto bits = std::bit_cast<u64>(value);
  const auto biased = static_cast<int>((bits >> 52) & 0x7ff);
  const u64 fraction = bits & ((u64{1} << 52) - 1);
  if (biased == 0) return {fraction, kLeastExponent};
  return {fraction | (u64{1} << 52), kLeastExponent + biased - 1};
}

}  // namespace sluice
