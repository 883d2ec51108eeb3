// Turns an exact total into a sum or a mean, with the bits that the host would give.
#pragma once

#include "function/aggregate.h"
#include "gpu/kernels/scan_loop.h"

namespace sluice::gpu {

// Of at most `most_rows` values. A total is 32-bit digits in two's complement, the lowest first. It
// counts a float's least unit, or else the ordinals of exact numbers.
class Totals {
 public:
  Totals(const AggregateCall& call, Encoding values, const ExponentRange& exponents, u32 most_rows);

  // Whether a column can hold every result.
  [[nodiscard]] bool fit() const { return fit_; }
  [[nodiscard]] int unit() const { return unit_; }
  // That hold any total.
  [[nodiscard]] int digits() const { return values_.type.is_real() ? ceil_div(bits_ + 1, 32) : 2; }
  // It has no codes yet, and none for NULL.
  [[nodiscard]] const HeapColumn& column() const { return column_; }

  // `flags` may be empty, or else has the `kSaw...` flags of values that are not finite.
  [[nodiscard]] Code write_code(KernelWriter& out, std::vector<std::string> digits,
                                const std::string& count, const std::string& flags = "") const;

 private:
  [[nodiscard]] std::string write_real(KernelWriter& out, std::vector<std::string> digits,
                                       const std::string& count) const;

  Encoding values_;
  bool averages_;
  u32 scale_ = 1;  // A mean of decimals is divided by this too.
  int unit_ = 0;
  int bits_ = 0;  // Of a total's magnitude.
  int divisor_bits_ = 0;
  bool fit_ = false;
  HeapColumn column_;
};

// The code, or that of NULL if the condition holds. The encoding has one.
[[nodiscard]] Code or_null(KernelWriter& out, const Code& code, const Encoding& encoding,
                           const std::string& is_null);

}  // namespace sluice::gpu
