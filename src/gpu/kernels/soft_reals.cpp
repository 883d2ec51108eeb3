#include "gpu/kernels/library.h"

namespace sluice::gpu {

// IEEE 754 on the bits of a double, for a device without f64. Its f32 is never used: that rounds,
// flushes and treats NaN differently from one device to the next.
//
// Each operation finds an exact mantissa, or one of at least 55 bits whose lowest is set if any
// below it would be. `round_to_format` then rounds once, to nearest, with ties to even.
const std::string_view kSoftReals = R"(
fn real_from_bits(x: w64) -> f64 { return x; }
fn real_bits(x: f64) -> w64 { return x; }
fn real_negate(x: f64) -> f64 { return wide(low(x), high(x) ^ 0x80000000u); }
fn real_abs(x: f64) -> f64 { return wide(low(x), high(x) & 0x7fffffffu); }
fn with_sign(magnitude: f64, negative: bool) -> f64 { return select(magnitude, real_negate(magnitude), negative); }
fn real_infinity() -> f64 { return wide(0u, 0x7ff00000u); }
fn real_nan() -> f64 { return wide(0u, 0x7ff80000u); }
fn is_nan(x: f64) -> bool { return below64(real_infinity(), real_abs(x)); }
fn is_special(x: f64) -> bool { return high(real_abs(x)) >= 0x7ff00000u; }
fn is_real_zero(x: f64) -> bool { return is_zero(real_abs(x)); }

fn sort_key(x: f64) -> w64 {
  return select(select(real_abs(x), negate64(real_abs(x)), is_negative(x)), real_nan(), is_nan(x));
}
fn real_less(a: f64, b: f64) -> bool { return less64(sort_key(a), sort_key(b)); }
fn real_equal(a: f64, b: f64) -> bool { return equal64(sort_key(a), sort_key(b)); }

// A finite magnitude is mantissa * 2^exponent.
fn biased_exponent(x: f64) -> u32 { return max(high(real_abs(x)) >> 20u, 1u); }
fn exponent_of(x: f64) -> i32 { return i32(biased_exponent(x)) - 1075; }
fn mantissa_of(x: f64) -> w64 { return wide(low(x), high(real_abs(x)) - ((biased_exponent(x) - 1u) << 20u)); }
// The shift that brings a subnormal's top bit to where a normal mantissa has it.
fn shortfall_of(x: f64) -> u32 { return min(leading_zeros64(mantissa_of(x)), 63u) - 11u; }

fn with_sticky_bit(x: w64, lost_bits: bool) -> w64 { return wide(low(x) | u32(lost_bits), high(x)); }
fn shr_sticky(x: w64, bits: u32) -> w64 {
  let kept: w64 = shr64(x, min(bits, 63u));
  return with_sticky_bit(kept, !equal64(shl64(kept, min(bits, 63u)), x));
}
// These take a number of quarters. Adding 0 truncates it, 2 rounds halves up, and 3 rounds up.
fn whole_of(quarters: w64, added: u32) -> w64 { return shr64(add64(quarters, widen(added)), 2u); }
fn nearest_even(quarters: w64) -> w64 { return whole_of(quarters, 1u + ((low(quarters) >> 2u) & 1u)); }

// `least` is the exponent of the format's smallest value, and `top` the biased one of infinity.
fn round_to_format(mantissa: w64, exponent: i32, fraction_bits: u32, least: i32, top: u32) -> w64 {
  let zeros: u32 = min(leading_zeros64(mantissa), 63u);
  let above_least: i32 = exponent - i32(zeros) - least;
  let dropped: i32 = max(63 - i32(fraction_bits), -above_least);
  let rounded: w64 = nearest_even(shr_sticky(shl64(mantissa, zeros), u32(dropped - 2)));
  // The mantissa's top bit, and a carry out of it, add to the exponent.
  let bits: w64 = add64(shl64(widen(min(u32(above_least + dropped), top)), fraction_bits), rounded);
  let overflow: w64 = shl64(widen(top), fraction_bits);
  return select(select(overflow, bits, below64(bits, overflow)), widen(0u), is_zero(mantissa));
}
fn nearest_double(mantissa: w64, exponent: i32) -> f64 { return round_to_format(mantissa, exponent, 52u, -1074, 0x7ffu); }
fn nearest_float(mantissa: w64, exponent: i32) -> u32 { return low(round_to_format(mantissa, exponent, 23u, -149, 0xffu)); }

fn real_add(a: f64, b: f64) -> f64 {
  let swapped: bool = below64(real_abs(a), real_abs(b));
  let larger: f64 = select(a, b, swapped);
  let smaller: f64 = select(b, a, swapped);
  let opposite: bool = is_negative(a) != is_negative(b);
  let aligned: w64 = shr_sticky(shl64(mantissa_of(smaller), 10u), biased_exponent(larger) - biased_exponent(smaller));
  let total: w64 = add64(shl64(mantissa_of(larger), 10u), select(aligned, negate64(aligned), opposite));
  let negative: bool = is_negative(larger) && !(opposite && is_zero(total));
  let special: f64 = select(larger, real_nan(), opposite && is_special(smaller));
  return select(with_sign(nearest_double(total, exponent_of(larger) - 10), negative), special, is_special(larger));
}

fn real_multiply(a: f64, b: f64) -> f64 {
  let x: w64 = shl64(mantissa_of(a), shortfall_of(a) + 10u);
  let y: w64 = shl64(mantissa_of(b), shortfall_of(b) + 10u);
  let exponent: i32 = exponent_of(a) + exponent_of(b) - i32(shortfall_of(a) + shortfall_of(b)) + 44;
  let product: f64 = nearest_double(with_sticky_bit(mul_high64(x, y), !is_zero(mul64(x, y))), exponent);
  let undefined: bool = is_nan(a) || is_nan(b) || is_real_zero(a) || is_real_zero(b);
  let special: f64 = select(real_infinity(), real_nan(), undefined);
  return with_sign(select(product, special, is_special(a) || is_special(b)), is_negative(a) != is_negative(b));
}

// Long division, 11 bits at a time. The top words give each digit, or one less.
fn real_divide(a: f64, b: f64) -> f64 {
  var rest: w64 = shl64(mantissa_of(a), shortfall_of(a));
  let divisor: w64 = shl64(mantissa_of(b), shortfall_of(b));
  var digits: w64 = widen(0u);
  unrolled for (var place: u32 = 0u; place < 5u; place++) {
    rest = shl64(rest, 11u);
    let guess: u32 = high(rest) / (high(divisor) + 1u);
    rest = sub64(rest, mul64(divisor, widen(guess)));
    let one_more: bool = !below64(rest, divisor);
    rest = select(rest, sub64(rest, divisor), one_more);
    digits = add64(shl64(digits, 11u), widen(guess + u32(one_more)));
  }
  let exponent: i32 = exponent_of(a) - i32(shortfall_of(a)) - exponent_of(b) + i32(shortfall_of(b)) - 55;
  var result: f64 = nearest_double(with_sticky_bit(digits, !is_zero(rest)), exponent);
  result = select(result, widen(0u), is_special(b));
  result = select(result, real_infinity(), is_special(a) || is_real_zero(b));
  let undefined: bool = is_nan(a) || is_nan(b) || (is_special(a) && is_special(b)) || (is_real_zero(a) && is_real_zero(b));
  return with_sign(select(result, real_nan(), undefined), is_negative(a) != is_negative(b));
}

fn quarters_of(x: f64) -> w64 { return shr_sticky(shl64(mantissa_of(x), 2u), u32(-exponent_of(x))); }
// From 2^52 on, every value is whole already.
fn rounded_as(x: f64, whole: w64) -> f64 {
  return select(with_sign(nearest_double(whole, 0), is_negative(x)), x, exponent_of(x) >= 0);
}
fn real_floor(x: f64) -> f64 { return rounded_as(x, whole_of(quarters_of(x), select(0u, 3u, is_negative(x)))); }
fn real_ceil(x: f64) -> f64 { return rounded_as(x, whole_of(quarters_of(x), select(3u, 0u, is_negative(x)))); }
fn real_round(x: f64) -> f64 { return rounded_as(x, whole_of(quarters_of(x), 2u)); }
fn real_round_to_even(x: f64) -> f64 { return rounded_as(x, nearest_even(quarters_of(x))); }

fn float_from_bits(x: u32) -> f64 {
  let magnitude: u32 = x & 0x7fffffffu;
  let biased: u32 = max(magnitude >> 23u, 1u);
  let finite: f64 = nearest_double(widen(magnitude - ((biased - 1u) << 23u)), i32(biased) - 150);
  let special: f64 = select(real_nan(), real_infinity(), magnitude == 0x7f800000u);
  return with_sign(select(finite, special, biased == 0xffu), x != magnitude);
}
fn float_bits(x: f64) -> u32 {
  return select(nearest_float(mantissa_of(x), exponent_of(x)), 0x7fc00000u, is_nan(x)) | (high(x) & 0x80000000u);
}
fn real_of(x: w64) -> f64 { return with_sign(nearest_double(magnitude_of(x), 0), is_negative(x)); }
fn float_of(x: w64) -> f64 { return with_sign(float_from_bits(nearest_float(magnitude_of(x), 0)), is_negative(x)); }
fn integer_of(x: f64) -> w64 {
  let magnitude: w64 = shift_by(mantissa_of(x), exponent_of(x));
  return select(magnitude, negate64(magnitude), is_negative(x));
}
)";

}  // namespace sluice::gpu
