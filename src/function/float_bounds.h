// The interval analysis of floats. Rounding a multiple of 2^k gives a multiple of 2^k, so a
// result's fixed-point window follows from its arguments' windows.
#pragma once

#include "function/bounds.h"

namespace sluice {

// The window and `fails_itself` of a FLOAT or DOUBLE operator.
[[nodiscard]] ValueBounds real_bounds(const Expr& expr, std::span<const ValueBounds> args);
// The values of `Op::Band`.
[[nodiscard]] Interval band_bounds(const FloatWindow& window);

}  // namespace sluice
