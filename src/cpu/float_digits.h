// Cuts floats into digits of 32 bits, which integers can then add up exactly:
//
//   value / 2^low = digit[0] + digit[1] * 2^32 + digit[2] * 2^64 + ...
//
// Digits have signs, and each is at most 1.5 * 2^32 in size. A batch seldom spans more than three
// of them, however wide its column's exponents range, and only those are made.
#pragma once

#include <vector>

#include "cpu/simd.h"

namespace sluice::cpu {

class FloatDigits {
 public:
  // Floats as whole numbers below 2^224, of some unit.
  using Units = BatchArray<double>;

  // Every finite value that counts must be a multiple of 2^low. The rest become 0. `counts` has all
  // ones or 0 for each row, or is null for all.
  static void to_units(Units& values, u32 count, int low, const u32* counts);

  // Each gives every row's digit at each place of `out`, or null where all are 0. They use up
  // their arguments.
  void cut(Units& values, u32 count, std::span<const u64*> out);
  void cut_products(Units& a, Units& b, u32 count, std::span<const u64*> out);

 private:
  void cut_sums(std::span<double* const> parts, u32 count, std::span<const u64*> out);

  std::vector<Buffer<u64>> digits_;
};

}  // namespace sluice::cpu
