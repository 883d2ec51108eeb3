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

// Each computes all its cases and then picks one, so that a loop of them is vectorised.
// Near zero, the first two divide out the rounding of their value next to 1, as Kahan showed.
double exp_less_one(double x) {
  const double power = elementary_exp(x);
  const double near_zero = (power - 1) * (x / elementary_ln(power));
  const double excess = x > 1 ? power - 1 : near_zero;
  return power == 1 ? x : excess;
}

double ln_of_one_plus(double x) {
  const double sum = 1 + x;
  const double usual = elementary_ln(sum) * (x / (sum - 1));
  const double finite = sum == 1 ? x : usual;
  return sum == INFINITY ? x : finite;
}

// The whole power would overflow a little sooner than its half does.
double unless_large(double x, double usual) {
  const double root = elementary_exp(x / 2);
  const double half_power = root / 2 * root;
  return x > kLargeExponent ? half_power : usual;
}

// Past kLargeRoot, it is the logarithm of 2x.
double inverse_of(double x, double excess) {
  const double value = ln_of_one_plus(x > kLargeRoot ? x : excess);
  const double large = value + (std::numbers::ln2 - (1 / x));
  return x > kLargeRoot ? large : value;
}

// All but acosh are given a magnitude.
double sinh_of(double x) {
  const double excess = exp_less_one(x);
  return unless_large(x, (excess + (excess / (excess + 1))) / 2);
}

double cosh_of(double x) {
  const double power = elementary_exp(x);
  return unless_large(x, (power + (1 / power)) / 2);
}

double tanh_of(double x) {
  const double excess = exp_less_one(2 * x);
  const double ratio = excess / (excess + 2);
  return x > kLargeExponent ? 1 : ratio;
}

double asinh_of(double x) { return inverse_of(x, x + (x * x / (1 + std::sqrt(1 + (x * x))))); }

double acosh_of(double x) {
  const double value = inverse_of(x, x - 1 + std::sqrt((x - 1) * (x + 1)));
  return x >= 1 ? value : NAN;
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
                 .kernel =
                     [](const KernelArgs& in) {
                       return map<double>(in, [](double x) { return kFormula(x); });
                     },
                 .is_costly = true});
}

Vector inverse_tanh(const KernelArgs& in) {
  return map<double>(in,
                     [](double x) { return Checked<double>{odd<atanh_of>(x), std::abs(x) > 1}; });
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
