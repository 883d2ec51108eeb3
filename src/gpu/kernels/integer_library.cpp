#include "gpu/kernels/library.h"

namespace sluice::gpu {

// These follow function/scalar/formulas.h and types/calendar.cpp step for step.
const std::string_view kIntegerLibrary = R"(
fn widen(x: u32) -> w64 { return wide(x, 0u); }
fn widen_signed(x: i32) -> w64 { return wide(u32(x), u32(x >> 31u)); }
fn is_negative(x: w64) -> bool { return (high(x) >> 31u) != 0u; }
fn is_zero(x: w64) -> bool { return (low(x) | high(x)) == 0u; }
fn sign_mask(x: w64) -> w64 { return widen_signed(i32(high(x)) >> 31u); }
fn negate64(x: w64) -> w64 { return sub64(widen(0u), x); }
fn magnitude_of(x: w64) -> w64 { return select(x, negate64(x), is_negative(x)); }
fn is_minus_one(x: w64) -> bool { return (low(x) & high(x)) == 0xffffffffu; }

fn sum_overflows(a: w64, b: w64) -> bool {
  return is_negative(a) == is_negative(b) && is_negative(add64(a, b)) != is_negative(a);
}
fn difference_overflows(a: w64, b: w64) -> bool {
  return is_negative(a) != is_negative(b) && is_negative(sub64(a, b)) != is_negative(a);
}
fn product_overflows(a: w64, b: w64) -> bool {
  return !equal64(mul_high64(a, b), sign_mask(mul64(a, b)));
}

// Dead rows are computed too, so these two must be harmless for any divisor.
fn quotient(a: w64, b: w64) -> w64 {
  if (is_zero(b) || is_minus_one(b)) { return negate64(a); }
  return div64(a, b);
}
fn remainder_of(a: w64, b: w64) -> w64 {
  if (is_zero(b) || is_minus_one(b)) { return widen(0u); }
  return rem64(a, b);
}

// The rest take a positive divisor.
fn divide_downwards(a: w64, b: w64) -> w64 { return add64(div64(a, b), sign_mask(rem64(a, b))); }
fn divide_upwards(a: w64, b: w64) -> w64 {
  return sub64(div64(a, b), sign_mask(negate64(rem64(a, b))));
}
fn divide_to_nearest(a: w64, b: w64) -> w64 {
  return add64(div64(a, b), div64(rem64(a, b), shr64(add64(b, widen(1u)), 1u)));
}
fn floor_mod(a: w64, b: w64) -> w64 { return sub64(a, mul64(divide_downwards(a, b), b)); }

// x * 2^shift, truncated, for x below 2^63. Past a shift of 63, only the low word is right.
fn shift_by(x: w64, shift: i32) -> w64 {
  return shr64(shl64(x, u32(min(max(shift, 0), 63))), u32(min(max(-shift, 0), 63)));
}

// Between a float's bits and its ordinal, either way.
fn flip_negative(bits: w64) -> w64 { return xor64(bits, shr64(sign_mask(bits), 1u)); }
fn flip_negative32(bits: u32) -> u32 { return bits ^ (u32(i32(bits) >> 31u) >> 1u); }

fn saturating_add(a: u32, b: u32) -> u32 { return a + min(b, ~a); }
fn spread(key: u32) -> u32 { return key * 0x9e3779b1u; }
fn scramble(hash: u32) -> u32 { return (hash ^ (hash >> 15u)) * 0x85ebca6bu; }

// Dates count from March, which puts each leap day at the end of its year.
fn since_march_of_year_zero(days: w64) -> w64 { return add64(days, widen(719468u)); }
// The year within its cycle of 400, times 512, plus the day within that year.
fn place_in_cycle(days: w64) -> u32 {
  var rest: u32 = low(floor_mod(since_march_of_year_zero(days), widen(146097u)));
  let centuries: u32 = min(rest / 36524u, 3u);
  rest -= centuries * 36524u;
  let fours: u32 = rest / 1461u;
  rest -= fours * 1461u;
  let years: u32 = min(rest / 365u, 3u);
  return (centuries * 100u + fours * 4u + years) * 512u + rest - years * 365u;
}
fn months_since_march(days: w64) -> u32 { return (5u * (place_in_cycle(days) % 512u) + 2u) / 153u; }
fn month_of(days: w64) -> u32 { return (months_since_march(days) + 2u) % 12u + 1u; }
fn day_of(days: w64) -> u32 {
  return place_in_cycle(days) % 512u - (153u * months_since_march(days) + 2u) / 5u + 1u;
}
fn year_of(days: w64) -> i32 {
  let cycles: i32 = i32(low(divide_downwards(since_march_of_year_zero(days), widen(146097u))));
  return cycles * 400 + i32(place_in_cycle(days) / 512u + u32(month_of(days) < 3u));
}
fn first_of_month(year: i32, month: u32) -> w64 {
  let years: w64 = widen_signed(year - i32(month < 3u));
  let fours: w64 = divide_downwards(years, widen(4u));
  let hundreds: w64 = divide_downwards(years, widen(100u));
  let leap_days: w64 = add64(sub64(fours, hundreds), divide_downwards(years, widen(400u)));
  let in_year: i32 = i32((153u * ((month + 9u) % 12u) + 2u) / 5u);
  return add64(add64(mul64(years, widen(365u)), leap_days), widen_signed(in_year - 719468));
}
fn iso_weekday(days: w64) -> u32 { return low(floor_mod(add64(days, widen(3u)), widen(7u))) + 1u; }
fn thursday_of(days: w64) -> w64 { return sub64(add64(days, widen(4u)), widen(iso_weekday(days))); }
fn day_of_year(days: w64) -> u32 { return low(sub64(days, first_of_month(year_of(days), 1u))) + 1u; }
// From a day to the same day so many months later, or to the last of that month.
fn days_in_months(days: w64, months: w64) -> w64 {
  let since_january: w64 = add64(months, widen(month_of(days) - 1u));
  let year: i32 = year_of(days) + i32(low(divide_downwards(since_january, widen(12u))));
  let month: u32 = low(floor_mod(since_january, widen(12u))) + 1u;
  let first: w64 = first_of_month(year, month);
  let in_month: u32 = low(sub64(first_of_month(year + i32(month / 12u), month % 12u + 1u), first));
  return sub64(add64(first, widen(min(day_of(days), in_month) - 1u)), days);
}
fn era_of(days: w64, years: i32) -> i32 {
  let year: i32 = year_of(days);
  return select(year / years - 1, (year - 1) / years + 1, year > 0);
}
)";

}  // namespace sluice::gpu
