#include "function/ranges.h"

#include <algorithm>

namespace sluice {
namespace {

// Sums, differences and products take their extremes at the corners.
template <typename Overflows>
MaybeInterval corners(const Interval& a, const Interval& b, Overflows overflows) {
  Interval result{kMaxI128, kMinI128};
  for (const i128 x : {a.low, a.high}) {
    for (const i128 y : {b.low, b.high}) {
      i128 corner = 0;
      if (overflows(x, y, &corner)) return std::nullopt;
      result = hull(result, {corner, corner});
    }
  }
  return result;
}

}  // namespace

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

MaybeInterval range_sum(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_add_overflow(x, y, out); });
}

MaybeInterval range_difference(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_sub_overflow(x, y, out); });
}

MaybeInterval range_product(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_mul_overflow(x, y, out); });
}

MaybeInterval rescaled(const Interval& a, i128 from_unit, i128 to_unit) {
  if (to_unit >= from_unit) return range_product(a, {to_unit / from_unit, to_unit / from_unit});
  const i128 divisor = from_unit / to_unit;
  return Interval{floor_div(a.low, divisor), floor_div(a.high, divisor) + 1};
}

}  // namespace sluice
