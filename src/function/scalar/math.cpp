// Functions of floats.
#include <cmath>

#include "function/binding/conditions.h"
#include "function/scalar/family.h"
#include "types/infinite_time.h"

namespace sluice::scalar {
namespace {

// SQL's order puts NaN above infinity, so each of these is one comparison.
[[gnu::cold]] ExprPtr classify_real(std::string_view name, std::span<const Operand> args) {
  using Limits = std::numeric_limits<double>;
  if (const Type type = args[0].type(); type.is_temporal() && name != "isnan") {
    const std::array<Operand, 3> range{{args[0],
                                        {integer_of(type, 1 - infinity_of(type))},
                                        {integer_of(type, infinity_of(type) - 1)}}};
    return name == "isfinite" ? between(range) : negation(between(range));
  }
  ExprPtr value = args[0].type().is_real() ? args[0].expr : as_double(name, args[0]);
  const Type type = value->type;
  const bool seeks_nan = name == "isnan";
  if (!seeks_nan) value = call(Op::Abs, type, {value});
  const ExprPtr mark =
      make_constant(Vector::of_real(type, seeks_nan ? Limits::quiet_NaN() : Limits::infinity()));
  return call(name == "isfinite" ? Op::Less : Op::Equal, TypeId::Boolean, {value, mark});
}

constexpr int kBandBits = 32;

// From 0 for the least exponent, which subnormal numbers share. NaN and the infinities have 0 too.
u64 exponent_number(double value) {
  const u64 biased = (std::bit_cast<u64>(value) >> 52) & 0x7ff;
  return biased == 0x7ff ? 0 : std::max<u64>(biased, 1) - 1;
}

i64 band_of(double value) { return static_cast<i64>(exponent_number(value) / kBandBits); }

// In two steps, as no double is 2^1074.
double within_band(double value) {
  const i64 half = (-kLeastExponent - (kBandBits * band_of(value))) / 2;
  return value * power_of_two(half) * power_of_two(half);
}

Vector square_root(const KernelArgs& in) {
  return map<double>(in, [](double x) { return Checked<double>{std::sqrt(x), x < 0}; });
}

ExponentRange root_exponents(const BoundsArgs& in) {
  return exponents_between((in.exponents(0).least() / 2) - 1, (in.exponents(0).high / 2) + 2);
}

MaybeInterval band_range(const BoundsArgs& in) {
  return Interval{0, std::max(in.exponents(0).high - kLeastExponent, 0) / kBandBits};
}

// The kernel of a function of one double that never fails.
template <auto kFunction>
Vector of_double(const KernelArgs& in) {
  return map<double>(in, [](double x) { return kFunction(x); });
}

constexpr auto kMathList = std::to_array<ScalarFunction>({
    {.names = {"sqrt"},
     .takes = {TypeId::Double},
     .returns = TypeId::Double,
     .kernel = square_root,
     .nulls = Nulls::Strict,
     .failure = [](const Expr&, SpeltArgs x) { return "cannot take the square root of " + x[0]; },
     .exponents = root_exponents,
     .monotone_in = in_first,
     .gpu = {.real = {.value = "sqrt({0})",
                      .fails = "real_less({0}, real_zero())",
                      .needs_f64 = true}}},
    {.names = {"isnan isinf isfinite"},
     .bind = [](const FunctionCall& call) { return Operand{classify_real(call.name, call.args)}; }},
    {.op = Op::Band,
     .label = "band",
     .kernel = of_double<band_of>,
     .nulls = Nulls::Strict,
     .fails = never,
     .range = band_range,
     .gpu = {.real = {"widen(band_of({0}))"}}},
    {.op = Op::InBand,
     .label = "within_band",
     .kernel = of_double<within_band>,
     .nulls = Nulls::Strict,
     .fails = never,
     .exponents =
         [](const BoundsArgs&) { return ExponentRange{0, kSignificandBits + kBandBits - 1}; },
     .gpu = {.real = {"within_band({0})"}}},
});

}  // namespace

constinit const Family kMath = kMathList;

}  // namespace sluice::scalar
