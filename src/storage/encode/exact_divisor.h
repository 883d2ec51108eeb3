#pragma once

#include <bit>

#include "base/integers.h"

namespace sluice {

// Divides multiples of a number with one multiplication, by the inverse of its odd part.
class ExactDivisor {
 public:
  // `divisor` is not zero.
  explicit ExactDivisor(u64 divisor)
      : shift_(std::countr_zero(divisor)), largest_quotient_(~u64{0} / divisor) {
    const u64 odd = divisor >> shift_;
    // Each of Newton's steps doubles the bits that are right, from three.
    inverse_ = odd;
    for (int step = 0; step < 5; ++step) inverse_ *= 2 - (odd * inverse_);
  }

  [[nodiscard]] u64 quotient(u64 multiple) const { return std::rotr(multiple * inverse_, shift_); }
  [[nodiscard]] bool divides(u64 value) const { return quotient(value) <= largest_quotient_; }

 private:
  int shift_;
  u64 largest_quotient_;
  u64 inverse_;
};

}  // namespace sluice
