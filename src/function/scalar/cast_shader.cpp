// Casts on a GPU.
#include "function/scalar/family.h"
#include "function/scalar/formulas.h"
#include "types/calendar.h"

namespace sluice::scalar {
namespace {

Formula write_scale_up(const std::string& value, const std::string& factor) {
  return {fmt::format("mul64({}, {})", value, factor),
          fmt::format("product_overflows({}, {})", value, factor)};
}

// The magnitude of `real_to_long_decimal`, for a result that fits a w64.
std::string long_decimal_of(Writer& out, const std::string& size, int scale) {
  const std::string bits = out.let("w64", fmt::format("real_bits({})", size));
  const std::string mantissa =
      out.let("w64", fmt::format("wide(low({0}), (high({0}) & 0xfffffu) | 0x100000u)", bits));
  const std::string digits = out.parameter(static_cast<u32>(scale));
  const std::string fives =
      out.let("w64", fmt::format("shr64({}, {})", out.unit_parameter(scale), digits));
  const std::string shift =
      out.let("i32", fmt::format("1074 - i32((high({}) >> 20u) + {})", bits, digits));
  const std::string down = out.let("u32", fmt::format("u32(min(max({}, 0), 63))", shift));
  const std::string halves = fmt::format(
      "shl64(add64(shr64(mul64({0}, {1}), {2}), shl64(shl64(mul_high64({0}, {1}), 1u), 63u - "
      "{2})), "
      "u32(min(max(-{3}, 0), 63)))",
      mantissa, fives, down, shift);
  return fmt::format("shr64(add64({}, widen(1u)), 1u)", halves);
}

Formula real_to_unscaled(Writer& out, const std::string& x, int scale) {
  const std::string unit = out.real_parameter(real_power_of_ten(scale));
  const std::string size = out.let("f64", fmt::format("real_abs({})", x));
  const std::string scaled = out.let("f64", fmt::format("real_multiply({}, {})", size, unit));
  const std::string whole = out.var("w64", long_decimal_of(out, size, scale));
  out.open("if (real_less({}, {}))", scaled, out.real_parameter(kShortDecimal));
  out.line("{} = integer_of(real_round({}));", whole, scaled);
  out.open("if (real_equal(real_subtract(real_round({0}), {0}), {1}))", scaled,
           out.real_parameter(0.5));
  out.line("{0} = sub64({0}, widen(u32(real_less({1}, real_divide({2}, {3})))));", whole, size,
           scaled, unit);
  out.close();
  out.close();
  return {choose(fmt::format("real_less({}, real_zero())", x), fmt::format("negate64({})", whole),
                 whole),
          fmt::format("!fits_integer({})", scaled)};
}

Formula write_from_real(Writer& out, Type to, const Value& from) {
  const std::string& x = from.value;
  if (to.id == TypeId::Boolean) return {fmt::format("!real_equal({}, real_zero())", x)};
  if (to.is_real()) {
    const std::string rounded = rounded_to(to, x);
    return {rounded, fmt::format("(is_finite({}) && !is_finite({}))", x, rounded)};
  }
  if (!to.is_integer()) return real_to_unscaled(out, x, to.scale);
  const std::string too_low =
      fmt::format("real_less({}, {})", x, out.real_parameter(static_cast<double>(to.range().low)));
  const std::string whole = out.let("f64", fmt::format("real_round_to_even({})", x));
  return {fmt::format("integer_of(select(real_zero(), {0}, fits_integer({0})))", whole),
          either(too_low, fmt::format("!fits_integer({})", whole))};
}

std::string integer_to_real(Type to, const std::string& integer) {
  return fmt::format("{}({})", to.id == TypeId::Float ? "float_of" : "real_of", integer);
}

// As `long_decimal_to_real`, by long division until the quotient has more bits than a double.
std::string long_quotient(Writer& out, Type to, const std::string& x, int scale) {
  const std::string unit = out.unit_parameter(scale);
  const std::string digits = out.var("w64", fmt::format("magnitude_of(div64({}, {}))", x, unit));
  const std::string rest = out.var("w64", fmt::format("magnitude_of(rem64({}, {}))", x, unit));
  const std::string shift = out.var("u32", "0u");
  out.open("while (!is_zero({}) && high({}) < 0x1000000u)", rest, digits);
  out.line("let fits: bool = !below64(shl64({}, 1u), {});", rest, unit);
  out.line("{0} = sub64(shl64({0}, 1u), select(widen(0u), {1}, fits));", rest, unit);
  out.line("{0} = add64(shl64({0}, 1u), widen(u32(fits)));", digits);
  out.line("{} += 1u;", shift);
  out.close();
  const std::string size =
      out.let("w64", fmt::format("wide(low({0}) | u32(!is_zero({1})), high({0}))", digits, rest));
  const std::string with_sign =
      fmt::format("select({0}, negate64({0}), is_negative({1}))", size, x);
  return fmt::format("real_multiply({}, real_from_bits(wide(0u, (1023u - {}) << 20u)))",
                     integer_to_real(to, with_sign), shift);
}

std::string write_exact_to_real(Writer& out, Type to, const Value& from) {
  const std::string x = from.ordinal();
  const int scale = from.type.scale;
  if (scale == 0) return integer_to_real(to, x);
  const bool is_float = to.id == TypeId::Float;
  if (scale > (is_float ? kMostExactScale<float> : kMostExactScale<double>))
    return long_quotient(out, to, x, scale);

  std::string quotient = rounded_to(to, fmt::format("real_divide({}, {})", integer_to_real(to, x),
                                                    out.real_parameter(real_power_of_ten(scale))));
  const i64 exact = i64{1} << (is_float ? 24 : 53);
  if (Interval{-exact, exact}.contains(from.bounds.range)) return quotient;
  std::string result = out.var("f64", quotient);
  out.open("if (below64({}, magnitude_of({})))", out.wide_parameter(static_cast<u64>(exact)), x);
  out.line("{} = {};", result, long_quotient(out, to, x, scale));
  out.close();
  return result;
}

Formula write_between_temporals(Writer& out, Type to, const Value& from) {
  const i64 to_units = to.units_per_day();
  const i64 from_units = from.type.units_per_day();
  if (to_units > from_units) {
    return write_scale_up(from.value, out.wide_parameter(static_cast<u64>(to_units / from_units)));
  }
  const std::string micros = from_units != kNanosPerDay
                                 ? from.value
                                 : fmt::format("div64({}, widen({}u))", from.value, kNanosPerMicro);
  if (to.id != TypeId::Date) return {micros};
  return {fmt::format("divide_downwards({}, {})", micros, wide_literal(kMicrosPerDay))};
}

}  // namespace

Formula write_cast(Writer& out, const Expr& expr, Values args) {
  const Type to = expr.type;
  const Value& from = args[0];
  if (from.type == to) return {from.value};
  if (from.type.is_temporal() != to.is_temporal() && from.type.id != TypeId::Null) {
    throw HostOnly{Guard::Divergence,
                   "fails for any row that is not NULL, which is left to the host"};
  }
  if (from.type.is_temporal()) return write_between_temporals(out, to, from);
  if (from.type.is_real()) return write_from_real(out, to, from);
  if (to.is_real()) return {write_exact_to_real(out, to, from)};
  const std::string x = from.ordinal();
  if (to.id == TypeId::Boolean) return {fmt::format("!is_zero({})", x)};
  const int gained = to.scale - from.type.scale;
  if (gained == 0) return {x};
  if (gained > 0) return write_scale_up(x, out.unit_parameter(gained));
  return {fmt::format("divide_to_nearest({}, {})", x, out.unit_parameter(-gained))};
}

}  // namespace sluice::scalar
