// Arithmetic on ranges of integers, for the bounds of functions.
#pragma once

#include "function/declaration.h"
#include "types/ordinal.h"

namespace sluice {

inline constexpr ExponentRange kAnyFloat{.low = kLeastExponent, .high = 1024, .non_finite = true};

[[nodiscard]] Interval hull(const Interval& a, const Interval& b);
[[nodiscard]] MaybeInterval range_sum(const Interval& a, const Interval& b);
[[nodiscard]] MaybeInterval range_difference(const Interval& a, const Interval& b);
[[nodiscard]] MaybeInterval range_product(const Interval& a, const Interval& b);
// Multiplies or divides by a whole ratio, allowing for any rounding.
[[nodiscard]] MaybeInterval rescaled(const Interval& a, i128 from_unit, i128 to_unit);

}  // namespace sluice
