#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace sluice {

using std::size_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using i128 = __int128;
using u128 = unsigned __int128;

inline constexpr i128 kMaxI128 = static_cast<i128>(~u128{0} >> 1);
inline constexpr i128 kMinI128 = -kMaxI128 - 1;

template <typename T>
constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

// Rounds towards negative infinity. The divisor is positive.
template <typename T>
constexpr T floor_div(T value, T divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

constexpr u128 magnitude(i128 value) {
  return value < 0 ? -static_cast<u128>(value) : static_cast<u128>(value);
}

constexpr int bits_in(u128 value) {
  const auto high = static_cast<u64>(value >> 64);
  return static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                    : std::bit_width(static_cast<u64>(value)));
}

// Folds a word into a hash, every bit of which then depends on it.
constexpr u64 mix_hash(u64 hash, u64 word) {
  const u128 product = u128{hash ^ word ^ 0x2545f4914f6cdd1d} * 0x9e3779b97f4a7c15;
  return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
}

// For exponents up to 38.
constexpr i128 power_of_ten(int exponent) {
  i128 power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

}  // namespace sluice
