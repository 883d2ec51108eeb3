// Cuts floats into digits of 32 bits, which integers can then add up exactly:
//
//   value / 2^low = digit[0] + digit[1] * 2^32 + digit[2] * 2^64 + ...
//
// Digits have signs, and each is at most 1.5 * 2^32 in size. A batch seldom spans more than three
// of them, however wide its column's exponents range, and only those are made.
#pragma once

#include "cpu/simd.h"

namespace sluice::cpu {

// A batch's floats as whole numbers of some unit.
struct Units {
  BatchArray<double> values;
  u32 count = 0;
  int bits = 0;  // Each is smaller than 2 to this, which is at most 224.

  // Every finite value that counts must be a multiple of 2^low. The rest become 0. `counts` has all
  // ones or 0 for each row, or is null for all. `reals` may be its own values.
  void read(std::span<const double> reals, int low, const u32* counts);
  // Each exact product is the sum of this and of `errors`.
  void multiply(const Units& a, const Units& b, Units& errors);
};

// Adds each row's digits to those of `out`, where null stands for zeros. New ones go in `store`,
// which has as many places.
void cut_digits(const Units& units, std::span<const u64*> out, std::span<Buffer<u64>> store);
// Adds the digits of all the rows to `totals`, which is much quicker.
void add_up_digits(const Units& units, std::span<u64> totals);

}  // namespace sluice::cpu
