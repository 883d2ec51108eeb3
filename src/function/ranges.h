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

// Of floats that are zero or from 2^least up to 2^high.
[[nodiscard]] inline ExponentRange exponents_between(int least, int high) {
  return {.low = least + 1 - kSignificandBits, .high = high, .gap = kSignificandBits - 1};
}
[[nodiscard]] inline ExponentRange exponents_of_product(const ExponentRange& a,
                                                        const ExponentRange& b) {
  return {.low = a.low + b.low, .high = a.high + b.high + 1, .gap = a.gap + b.gap};
}

}  // namespace sluice
