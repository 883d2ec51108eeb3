#pragma once

#include <span>
#include <vector>

#include "base/integers.h"

namespace sluice::plan {

// These three take a number as its 64-bit words, from the lowest.
void negate(std::span<u64> words);
// Returns whether there was a remainder.
bool divide(std::span<u64> words, u64 divisor);
// The double nearest to words * 2^exponent. `inexact` says that a little more lies below them.
[[nodiscard]] double nearest_double(std::span<const u64> words, int exponent, bool inexact);

// An integer of any length times a power of 2^64.
struct LongNumber {
  bool negative = false;
  int exponent = 0;  // Of 2.
  std::vector<u64> words;

  static LongNumber from_twos_complement(std::span<const u64> words, int exponent);

  [[nodiscard]] bool is_zero() const { return words.empty(); }
  // Of its highest bit, plus one.
  [[nodiscard]] int top_exponent() const;
  // this * 2^scale / (a * b), rounded once.
  [[nodiscard]] double over(u64 a, u64 b, int scale = 0) const;
};

[[nodiscard]] LongNumber operator*(const LongNumber& a, const LongNumber& b);
[[nodiscard]] LongNumber operator-(const LongNumber& a, const LongNumber& b);

}  // namespace sluice::plan
