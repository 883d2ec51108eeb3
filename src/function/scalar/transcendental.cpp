// Logarithms, powers and trigonometry in SQL. elementary.inc computes them.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "function/binding/arithmetic.h"
#include "function/registry.h"
#include "function/scalar/elementary.h"
#include "function/scalar/family.h"

namespace sluice::scalar {
namespace {

constexpr bool nowhere(double /*x*/) { return false; }
constexpr bool is_not_positive(double x) { return x <= 0; }
bool is_infinite(double x) { return std::isinf(x); }
bool is_zero_or_infinite(double x) { return x == 0 || std::isinf(x); }
bool is_beyond_one(double x) { return std::abs(x) > 1; }

template <auto kFunction, auto kFailsAt = nowhere>
Vector of_real(const KernelArgs& in) {
  return map<double>(in, [](double x) { return Checked<double>{kFunction(x), kFailsAt(x)}; });
}

template <auto kFunction>
Vector of_reals(const KernelArgs& in) {
  return zip<double>(in, [](double a, double b) { return kFunction(a, b); });
}

// Huge angles are rare and their reduction is a loop, so their rows are computed again.
template <auto kFunction, auto kFailsAt = is_infinite>
Vector of_angle(const KernelArgs& in) {
  using namespace elementary;
  Vector result = map<double>(
      in, [](double x) { return Checked<double>{kFunction(x, modest_angle(x)), kFailsAt(x)}; });
  const std::span<const double> angles = in[0].values<double>();
  if (union_of(angles.size(), [](double x) { return u64{is_huge_angle(x)}; }, angles.data()) == 0)
    return result;
  const std::span<double> values = result.values<double>();
  for (size_t row = 0; row < angles.size(); ++row) {
    if (is_huge_angle(angles[row]))
      values[row] = kFunction(angles[row], elementary_angle(angles[row]));
  }
  return result;
}

Vector logarithm_to_base(const KernelArgs& in) {
  return zip<double>(in, [](double base, double x) {
    return Checked<double>{elementary::elementary_log(base, x),
                           u64{base <= 0} | u64{base == 1} | u64{x <= 0}};
  });
}

Operand bind_log(const FunctionCall& call) {
  if (call.args.size() == 1) return bind_scalar_call("log10", call.args);
  return {call.node(TypeId::Double,
                    {as_double(call.name, call.args[0]), as_double(call.name, call.args[1])})};
}

Operand bind_power(const FunctionCall& call) {
  return {arithmetic("**", call.args[0], call.args[1])};
}

Operand real_constant(double value) {
  return {make_constant(Vector::of_real(TypeId::Double, value))};
}

Operand scaled(const FunctionCall& call, double factor) {
  return {arithmetic("*", {as_double(call.name, call.args[0])}, real_constant(factor))};
}

std::string outside_domain(const Expr& expr, SpeltArgs x) {
  return fmt::format("{} is undefined for {}", function_of(expr).names.text, x[0]);
}

bool on_non_finite(const BoundsArgs& in) { return in.exponents(0).non_finite; }

// No double is nearer than 2^-61 to a multiple of pi / 2, but for those near zero.
constexpr int kLeastSine = -62;

ExponentRange exponential_exponents(const BoundsArgs& in) {
  const int most = (3 << std::clamp(in.exponents(0).high, 1, 11) >> 1) + 1;  // 1.5 > log2(e)
  return exponents_between(-most, most);
}

ExponentRange power_exponents(const BoundsArgs& in) {
  const Expr& exponent = *in.expr.args[1];
  if (exponent.op != Op::Constant) return kAnyFloat;
  const double y = exponent.values->values<double>()[0];
  if (!(std::abs(y) < 1024)) return kAnyFloat;
  const auto [least, high] = std::minmax({y * in.exponents(0).least(), y * in.exponents(0).high});
  ExponentRange range = exponents_between(static_cast<int>(least) - 2, static_cast<int>(high) + 2);
  // Of zero, or of a negative number.
  range.non_finite = y < 0 || y != std::floor(y);
  return range;
}

// A Strict function of doubles.
constexpr ScalarFunction real_function(ScalarFunction function) {
  function.takes = {TypeId::Double};
  function.returns = TypeId::Double;
  function.is_costly = true;
  function.nulls = Nulls::Strict;
  if (function.failure == nullptr) function.failure = outside_domain;
  function.gpu.real.needs_f64 = true;
  return function;
}

// The natural logarithms of neighbouring doubles are 2^-53 or more apart. Before rounding, each
// is within 745 * 2^-66 of the truth, so they keep their order. Another base only scales both.
constexpr ScalarFunction logarithm(WordList name, Vector (*kernel)(const KernelArgs&),
                                   const char* on_gpu) {
  return real_function(
      {.names = name,
       .kernel = kernel,
       .failure = [](const Expr&, SpeltArgs x) { return "cannot take the logarithm of " + x[0]; },
       // That of a double next to 1 is above 2^-55, and that of the least is -1074 or more.
       .exponents = [](const BoundsArgs&) { return exponents_between(-55, 11); },
       .monotone_in = in_first,
       .gpu = {.real = {on_gpu, "({0} <= 0.0)"}}});
}

constexpr const char* kIsInfinite = "(fabs({0}) == real_infinity())";
constexpr const char* kIsBeyondOne = "(fabs({0}) > 1.0)";

constexpr auto kTranscendentalList = std::to_array<ScalarFunction>({
    logarithm({"ln"}, of_real<elementary::elementary_ln, is_not_positive>, "elementary_ln({0})"),
    logarithm({"log2"}, of_real<elementary::elementary_log2, is_not_positive>,
              "elementary_log2({0})"),
    logarithm({"log10"}, of_real<elementary::elementary_log10, is_not_positive>,
              "elementary_log10({0})"),
    real_function({.names = {"log"},
                   .arity = {1, 2},
                   .bind = bind_log,
                   .kernel = logarithm_to_base,
                   .failure =
                       [](const Expr&, SpeltArgs x) {
                         return "cannot take the logarithm of " + x[1] + " to base " + x[0];
                       },
                   .exponents = [](const BoundsArgs&) { return exponents_between(-64, 64); },
                   .gpu = {.real = {"elementary_log({0}, {1})",
                                    "({0} <= 0.0 || {0} == 1.0 || {1} <= 0.0)"}}}),
    real_function({.names = {"exp"},
                   .kernel = of_real<elementary::elementary_exp>,
                   .fails = never,
                   .exponents = exponential_exponents,
                   .gpu = {.real = {"elementary_exp({0})"}}}),
    real_function({.names = {"pow power"},
                   .arity = {2},
                   .bind = bind_power,
                   .op = Op::Pow,
                   .kernel = of_reals<elementary::elementary_pow>,
                   .fails = never,
                   .exponents = power_exponents,
                   .gpu = {.real = {"elementary_pow({0}, {1})"}}}),
    {.op = Op::Square,
     .label = "pow",
     .spell = [](const Expr&, SpeltArgs x) { return "pow(" + x[0] + ", 2)"; },
     .kernel = [](const KernelArgs& in) { return map<double>(in, [](double x) { return x * x; }); },
     .nulls = Nulls::Strict,
     .fails = never,
     .exponents =
         [](const BoundsArgs& in) {
           return exponents_of_product(in.exponents(0), in.exponents(0));
         },
     .gpu = {.real = {"real_multiply({0}, {0})"}}},
    real_function({.names = {"sin"},
                   .kernel = of_angle<elementary::elementary_sin>,
                   .fails = on_non_finite,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(std::min(in.exponents(0).least() - 1, kLeastSine),
                                                  1);
                       },
                   .gpu = {.real = {"elementary_sin({0}, elementary_angle({0}))", kIsInfinite}}}),
    real_function({.names = {"cos"},
                   .kernel = of_angle<elementary::elementary_cos>,
                   .fails = on_non_finite,
                   .exponents = [](const BoundsArgs&) { return exponents_between(kLeastSine, 1); },
                   .gpu = {.real = {"elementary_cos({0}, elementary_angle({0}))", kIsInfinite}}}),
    real_function({.names = {"tan"},
                   .kernel = of_angle<elementary::elementary_tan>,
                   .fails = on_non_finite,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(std::min(in.exponents(0).least(), kLeastSine),
                                                  -kLeastSine);
                       },
                   .gpu = {.real = {"elementary_tan({0}, elementary_angle({0}))", kIsInfinite}}}),
    real_function({.names = {"cot"},
                   .kernel = of_angle<elementary::elementary_cot, is_zero_or_infinite>,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(
                             kLeastSine, 1 - std::min(in.exponents(0).least(), kLeastSine));
                       },
                   .gpu = {.real = {"elementary_cot({0}, elementary_angle({0}))",
                                    "({0} == 0.0 || fabs({0}) == real_infinity())"}}}),
    real_function({.names = {"asin"},
                   .kernel = of_real<elementary::elementary_asin, is_beyond_one>,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(std::min(in.exponents(0).least(), 0), 1);
                       },
                   .gpu = {.real = {"elementary_asin({0})", kIsBeyondOne}}}),
    real_function({.names = {"acos"},
                   .kernel = of_real<elementary::elementary_acos, is_beyond_one>,
                   // That of the double below 1 is 2^-26.
                   .exponents = [](const BoundsArgs&) { return exponents_between(-27, 2); },
                   .gpu = {.real = {"elementary_acos({0})", kIsBeyondOne}}}),
    real_function({.names = {"atan"},
                   .kernel = of_real<elementary::elementary_atan>,
                   .fails = never,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(std::min(in.exponents(0).least(), 0) - 1, 1);
                       },
                   .gpu = {.real = {"elementary_atan({0})"}}}),
    real_function({.names = {"atan2"},
                   .arity = {2},
                   .kernel = of_reals<elementary::elementary_atan2>,
                   .fails = never,
                   .exponents =
                       [](const BoundsArgs& in) {
                         return exponents_between(
                             std::min(in.exponents(0).least() - in.exponents(1).high, 0) - 1, 2);
                       },
                   .gpu = {.real = {"elementary_atan2({0}, {1})"}}}),
    {.names = {"pi"},
     .arity = {0},
     .bind = [](const FunctionCall&) { return real_constant(std::numbers::pi); }},
    {.names = {"radians"},
     .bind = [](const FunctionCall& call) { return scaled(call, std::numbers::pi / 180); }},
    {.names = {"degrees"},
     .bind = [](const FunctionCall& call) { return scaled(call, 180 / std::numbers::pi); }},
});

}  // namespace

constinit const Family kTranscendental = kTranscendentalList;

}  // namespace sluice::scalar
