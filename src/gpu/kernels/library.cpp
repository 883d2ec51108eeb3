#include "gpu/kernels/library.h"

namespace sluice::gpu {
namespace {

// `kSoftReals` defines the same functions. Comparisons are SQL's: NaN is the greatest value.
constexpr std::string_view kNativeReals = R"(
fn is_nan(x: f64) -> bool { return x != x; }
fn real_less(a: f64, b: f64) -> bool { return a < b || (is_nan(b) && !is_nan(a)); }
fn real_equal(a: f64, b: f64) -> bool { return a == b || (is_nan(a) && is_nan(b)); }
fn real_negate(x: f64) -> f64 { return -x; }
fn real_abs(x: f64) -> f64 { return fabs(x); }
fn real_add(a: f64, b: f64) -> f64 { return a + b; }
fn real_multiply(a: f64, b: f64) -> f64 { return unfused(a * b); }
fn real_divide(a: f64, b: f64) -> f64 { return a / b; }
fn real_floor(x: f64) -> f64 { return floor(x); }
fn real_ceil(x: f64) -> f64 { return ceil(x); }
fn real_round(x: f64) -> f64 { return round(x); }
fn real_round_to_even(x: f64) -> f64 { return rint(x); }
)";

constexpr std::string_view kRealLibrary = R"(
fn real_zero() -> f64 { return real_from_bits(widen(0u)); }
fn real_power_of_two(exponent: u32) -> f64 { return real_from_bits(wide(0u, (1023u + exponent) << 20u)); }
fn real_subtract(a: f64, b: f64) -> f64 { return real_add(a, real_negate(b)); }
fn to_float(x: f64) -> f64 { return float_from_bits(float_bits(x)); }
fn is_finite(x: f64) -> bool { return (high(real_bits(x)) & 0x7ff00000u) != 0x7ff00000u; }
fn without_negative_zero(x: f64) -> f64 { return select(x, real_zero(), real_equal(x, real_zero())); }

fn double_at(ordinal: w64) -> f64 { return real_from_bits(flip_negative(ordinal)); }
fn float_at(ordinal: w64) -> f64 { return float_from_bits(flip_negative32(low(ordinal))); }
fn double_ordinal(x: f64) -> w64 {
  return select(flip_negative(real_bits(x)), wide(0u, 0x7ff80000u), is_nan(x));
}
fn float_ordinal(x: f64) -> w64 {
  return widen_signed(i32(select(flip_negative32(float_bits(x)), 0x7fc00000u, is_nan(x))));
}

fn fits_integer(whole: f64) -> bool {
  return !real_less(whole, real_negate(real_power_of_two(63u))) && real_less(whole, real_power_of_two(63u));
}
fn finite_or(x: f64, otherwise: f64) -> f64 { return select(otherwise, x, is_finite(x)); }

fn band_of(x: f64) -> u32 {
  let biased: u32 = (high(real_bits(x)) >> 20u) & 0x7ffu;
  return select(0u, (max(biased, 1u) - 1u) / 32u, is_finite(x));
}
// The factor can be too large for one double, so it is applied in halves.
fn within_band(x: f64) -> f64 {
  let root: f64 = real_power_of_two(537u - 16u * band_of(x));
  return real_multiply(real_multiply(x, root), root);
}
)";

}  // namespace

std::string library_for(bool f64) {
  return std::string(kIntegerLibrary).append(f64 ? kNativeReals : kSoftReals).append(kRealLibrary);
}

}  // namespace sluice::gpu
