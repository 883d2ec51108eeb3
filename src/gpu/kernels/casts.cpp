#include "expr/formulas.h"
#include "gpu/kernels/operators.h"
#include "table/calendar.h"

namespace sluice::gpu {
namespace {

std::string rounded_to(Type type, const std::string& value) {
  return fmt::format("{}({})", type.id == TypeId::Float ? "to_float" : "", value);
}

Formula scale_up(const std::string& value, const std::string& factor) {
  return {fmt::format("mul64({}, {})", value, factor),
          fmt::format("product_overflows({}, {})", value, factor)};
}

Formula from_real(KernelWriter& out, Type to, const Value& from) {
  const std::string& x = from.value;
  if (to.id == TypeId::Boolean) return {fmt::format("!real_equal({}, real_zero())", x)};
  if (to.is_real()) {
    const std::string rounded = rounded_to(to, x);
    return {rounded, fmt::format("(is_finite({}) && !is_finite({}))", x, rounded)};
  }
  std::string whole = fmt::format("real_round_to_even({})", x);
  std::string too_low = "false";
  if (to.is_integer()) {
    too_low = fmt::format("real_less({}, {})", x,
                          real_parameter(out, static_cast<double>(to.range().low)));
  } else {
    const std::string unit = real_parameter(out, real_power_of_ten(to.scale));
    whole = rounded_to(from.type, fmt::format("real_round(real_multiply({}, {}))", x, unit));
  }
  whole = out.let("f64", whole);
  return {fmt::format("integer_of(select(real_zero(), {0}, fits_integer({0})))", whole),
          either(too_low, fmt::format("!fits_integer({})", whole))};
}

std::string exact_to_real(KernelWriter& out, Type to, const Value& from) {
  const bool huge = from.type.storage() == Storage::Wide && from.type.id != TypeId::UBigInt;
  const auto convert = [&](const std::string& integer) {
    if (huge) return rounded_to(to, fmt::format("real_of_huge({})", integer));
    return fmt::format("{}({})", to.id == TypeId::Float ? "float_of" : "real_of", integer);
  };
  const std::string x = from.ordinal();
  if (from.type.scale == 0) return convert(x);

  const std::string real_unit =
      rounded_to(to, real_parameter(out, real_power_of_ten(from.type.scale)));
  const auto scaled = [&](const std::string& integer) {
    return rounded_to(to, fmt::format("real_divide({}, {})", convert(integer), real_unit));
  };
  const i64 exact = i64{1} << (to.id == TypeId::Float ? 24 : 53);
  if (Interval{-exact, exact}.contains(from.facts.range)) return scaled(x);
  const std::string unit = unit_parameter(out, from.type.scale);
  const std::string in_parts =
      rounded_to(to, fmt::format("real_add({}, {})", convert(fmt::format("div64({}, {})", x, unit)),
                                 scaled(fmt::format("rem64({}, {})", x, unit))));
  const std::string limit = out.wide_parameter(static_cast<u64>(exact));
  return choose(fmt::format("(less64({0}, {1}) || less64({1}, negate64({0})))", limit, x), in_parts,
                scaled(x));
}

Formula between_temporals(KernelWriter& out, Type to, const Value& from) {
  const i64 to_units = to.units_per_day();
  const i64 from_units = from.type.units_per_day();
  if (to_units > from_units) {
    return scale_up(from.value, out.wide_parameter(static_cast<u64>(to_units / from_units)));
  }
  const std::string micros = from_units != kNanosPerDay
                                 ? from.value
                                 : fmt::format("div64({}, widen({}u))", from.value, kNanosPerMicro);
  if (to.id != TypeId::Date) return {micros};
  return {fmt::format("divide_downwards({}, {})", micros, wide_literal(kMicrosPerDay))};
}

}  // namespace

Formula write_cast(KernelWriter& out, Type to, const Value& from) {
  if (from.type == to) return {from.value};
  if (from.type.is_temporal() != to.is_temporal() && from.type.id != TypeId::Null) {
    throw Refusal{Guard::Divergence,
                  "fails for any row that is not NULL, which is left to the host"};
  }
  if (from.type.is_temporal()) return between_temporals(out, to, from);
  if (from.type.is_real()) return from_real(out, to, from);
  if (to.is_real()) return {exact_to_real(out, to, from)};
  const std::string x = from.ordinal();
  if (to.id == TypeId::Boolean) return {fmt::format("!is_zero({})", x)};
  const int gained = to.scale - from.type.scale;
  if (gained == 0) return {x};
  if (gained > 0) return scale_up(x, unit_parameter(out, gained));
  return {fmt::format("divide_to_nearest({}, {})", x, unit_parameter(out, -gained))};
}

}  // namespace sluice::gpu
