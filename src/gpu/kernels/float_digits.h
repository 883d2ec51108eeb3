// Floats as the digits of whole numbers, which add up exactly. Only integer operations take them
// apart, so that summing a stored one needs no f64.
#pragma once

#include "gpu/kernels/scan_loop.h"

namespace sluice::gpu {

struct FloatCode {
  const Encoding& encoding;
  const Code& code;
};

// Of value / 2^unit, in two's complement and the lowest first. NaN and infinities give zero.
[[nodiscard]] std::vector<std::string> write_float_digits(KernelWriter& out, FloatCode value,
                                                          int unit, int digits);
// The same, of an exact product.
[[nodiscard]] std::vector<std::string> write_product_digits(KernelWriter& out, FloatCode a,
                                                            FloatCode b, int unit, int digits);
// Its `kSaw...` flag, or 0.
[[nodiscard]] std::string write_non_finite_flag(KernelWriter& out, FloatCode value);

}  // namespace sluice::gpu
