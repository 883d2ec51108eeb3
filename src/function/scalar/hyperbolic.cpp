// Hyperbolic functions. They are made of our own exp and ln, so every machine gives the same bits.
#include <cmath>
#include <numbers>

#include "function/scalar/elementary.h"
#include "function/scalar/rows.h"

namespace sluice::scalar {
namespace {

using elementary::elementary_exp;
using elementary::elementary_ln;

// Past these, a 1 or a reciprocal beside the main term is lost in rounding.
constexpr double kLargeExponent = 20;
constexpr double kLargeRoot = 1e9;

// Near zero, each of these two divides out the rounding of its value next to 1, as Kahan showed.
double exp_less_one(double x) {
  const double power = elementary_exp(x);
  if (power == 1) return x;
  return x > 1 ? power - 1 : (power - 1) * (x / elementary_ln(power));
}

double ln_of_one_plus(double x) {
  const double sum = 1 + x;
  if (sum == 1 || std::isinf(sum)) return x;
  return elementary_ln(sum) * (x / (sum - 1));
}

// The whole power would overflow a little sooner than its half does.
double half_of_exp(double x) {
  const double root = elementary_exp(x / 2);
  return root / 2 * root;
}

double ln_of_twice(double x) { return std::isinf(x) ? x : elementary_ln(x) + std::numbers::ln2; }

// All but acosh are given a magnitude.
double sinh_of(double x) {
  if (x > kLargeExponent) return half_of_exp(x);
  const double excess = exp_less_one(x);
  return (excess + (excess / (excess + 1))) / 2;
}

double cosh_of(double x) {
  if (x > kLargeExponent) return half_of_exp(x);
  const double power = elementary_exp(x);
  return (power + (1 / power)) / 2;
}

double tanh_of(double x) {
  if (x > kLargeExponent) return 1;
  const double excess = exp_less_one(2 * x);
  return excess / (excess + 2);
}

double asinh_of(double x) {
  if (x > kLargeRoot) return ln_of_twice(x);
  return ln_of_one_plus(x + (x * x / (1 + std::sqrt(1 + (x * x)))));
}

double acosh_of(double x) {
  if (!(x >= 1)) return NAN;
  if (x > kLargeRoot) return ln_of_twice(x);
  return ln_of_one_plus(x - 1 + std::sqrt((x - 1) * (x + 1)));
}

double atanh_of(double x) { return ln_of_one_plus(2 * x / (1 - x)) / 2; }

template <double (*kOfMagnitude)(double)>
double odd(double x) {
  return std::copysign(kOfMagnitude(std::abs(x)), x);
}

double cosh_of_either_sign(double x) { return cosh_of(std::abs(x)); }

template <double (*kFormula)(double)>
constexpr ScalarFunction hyperbolic(Text name) {
  return strict({kDouble}, kDouble,
                {.names = {name},
                 .kernel = [](const KernelArgs& in) { return map_rows<double>(in, kFormula); },
                 .is_costly = true});
}

Vector inverse_tanh(const KernelArgs& in) {
  return map_rows<double>(
      in, [](double x) { return Checked<double>{odd<atanh_of>(x), std::abs(x) > 1}; });
}

constexpr auto kHyperbolicList = std::to_array<ScalarFunction>({
    hyperbolic<odd<sinh_of>>("sinh"),
    hyperbolic<cosh_of_either_sign>("cosh"),
    hyperbolic<odd<tanh_of>>("tanh"),
    hyperbolic<odd<asinh_of>>("asinh"),
    hyperbolic<acosh_of>("acosh"),
    strict({kDouble}, kDouble,
           {.names = {"atanh"},
            .kernel = inverse_tanh,
            .is_costly = true,
            .failure = [](const Expr&, SpeltArgs x) { return "atanh is undefined for " + x[0]; }}),
});

}  // namespace

constinit const Family kHyperbolic = kHyperbolicList;

}  // namespace sluice::scalar
