#pragma once

#include <array>

#include "physical/merge/long_number.h"

namespace sluice::physical {

// An integer of 320 bits in two's complement, which may wrap. That holds the sums of a statistic
// over one segment, and their products, and takes a fraction of the time that a `LongNumber` does.
struct ShortSum {
  static constexpr size_t kWords = 5;
  // Of the two factors of a product together, so that a count of rows fits twice more.
  static constexpr int kMostProductBits = 224;

  std::array<u64, kWords> words{};

  static ShortSum of(i128 value) {
    const auto sign = static_cast<u64>(value >> 127);
    return {{static_cast<u64>(value), static_cast<u64>(value >> 64), sign, sign, sign}};
  }

  // Of numbers below 2^120 in size.
  static ShortSum product(i128 a, i128 b) {
    const auto low = [](i128 value) { return static_cast<u64>(value); };
    const auto high = [](i128 value) { return static_cast<i64>(value >> 64); };
    const u128 lows = u128{low(a)} * low(b);
    const i128 middle =
        (i128{low(a)} * high(b)) + (i128{high(a)} * low(b)) + static_cast<i128>(lows >> 64);
    const i128 top = (i128{high(a)} * high(b)) + high(middle);
    return {{static_cast<u64>(lows), low(middle), low(top), low(top >> 64), low(top >> 127)}};
  }

  [[nodiscard]] LongNumber times_two_to(int exponent) const {
    return LongNumber::from_twos_complement(words, exponent);
  }

  ShortSum& operator+=(const ShortSum& other) {
    u128 carry = 0;
    for (size_t i = 0; i < kWords; ++i, carry >>= 64)
      words[i] = static_cast<u64>(carry += u128{words[i]} + other.words[i]);
    return *this;
  }

  friend ShortSum operator-(ShortSum a, const ShortSum& b) {
    u128 carry = 1;
    for (size_t i = 0; i < kWords; ++i, carry >>= 64)
      a.words[i] = static_cast<u64>(carry += u128{a.words[i]} + ~b.words[i]);
    return a;
  }

  [[gnu::always_inline]] friend ShortSum operator*(const ShortSum& a, const ShortSum& b) {
    ShortSum product;
    for (size_t i = 0; i < kWords; ++i) {
      u128 carry = 0;
      for (size_t j = 0; i + j < kWords; ++j, carry >>= 64) {
        carry += (u128{a.words[i]} * b.words[j]) + product.words[i + j];
        product.words[i + j] = static_cast<u64>(carry);
      }
    }
    return product;
  }
};

}  // namespace sluice::physical
