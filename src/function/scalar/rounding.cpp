// floor, ceil and round. binding/arithmetic.h settles their types.
#include <cmath>

#include "function/binding/arithmetic.h"
#include "function/scalar/family.h"
#include "function/scalar/formulas.h"

namespace sluice::scalar {
namespace {

// With no argument for the digits.
template <typename Round, typename Divide>
Vector drop_fraction(const KernelArgs& in, Round round, Divide divide) {
  if (in.expr.type.is_real()) return map<double>(in, round);
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    const auto unit = static_cast<T>(power_of_ten(in[0].type().scale - in.expr.type.scale));
    return map_rows<T>(in, [=](T x) { return unit == 1 ? x : divide(x, unit); });
  });
}

// To tens, hundreds and so on. Digits that are not negative change nothing.
template <typename T>
Vector round_exact(const KernelArgs& in) {
  const Bounds<T> bounds(in.expr.type.range());
  const int most = most_zeroed_digits(in[0].type());
  const auto one = static_cast<T>(power_of_ten(in[0].type().scale));
  return zip_rows<T, i64>(in, [=](T x, i64 kept) {
    if (kept >= 0) return bounds.check(x);
    if (kept < -most) return bounds.check(0);
    const i128 wide_unit = power_of_ten(static_cast<int>(-kept));
    const auto unit = static_cast<T>(wide_unit);
    if (unit != wide_unit) return bounds.check(0, divide_to_nearest<i128>(x, wide_unit) != 0);
    T rounded = 0;
    const bool overflowed =
        __builtin_mul_overflow(divide_to_nearest<T>(x, unit * one), unit, &rounded);
    return bounds.check(rounded, overflowed);
  });
}

Vector round_reals(const KernelArgs& in) {
  const auto unit_of = [](i64 kept) { return std::pow(10.0, std::abs(static_cast<double>(kept))); };
  const bool to_float = in.expr.type.id == TypeId::Float;
  if (const i64 digits = in[1].values<i64>()[0]; in[1].size() == 1 && digits >= 0 && !to_float)
    return map<double>(in,
                       [unit = unit_of(digits)](double x) { return round_real(x, unit, false); });
  // The digits are nearly always a constant, so the last power is kept.
  i64 last_digits = 0;
  double unit = 1;
  return zip_rows<double, i64>(in, [&](double x, i64 kept) -> double {
    if (kept != last_digits) unit = unit_of(kept);
    last_digits = kept;
    const double rounded = round_real(x, unit, kept < 0);
    return to_float ? static_cast<float>(rounded) : rounded;
  });
}

Vector round_down(const KernelArgs& in) {
  return drop_fraction(
      in, [](double x) { return std::floor(x); },
      [](auto x, auto unit) { return floor_div(x, unit); });
}

Vector round_up(const KernelArgs& in) {
  return drop_fraction(
      in, [](double x) { return std::ceil(x); },
      [](auto x, auto unit) { return divide_upwards(x, unit); });
}

Vector round_half_away(const KernelArgs& in) {
  const Type type = in.expr.type;
  if (in.args.size() == 1) {
    return drop_fraction(
        in, [](double x) { return round_away(x); },
        [](auto x, auto unit) { return divide_to_nearest(x, unit); });
  }
  if (type.is_real()) return round_reals(in);
  return with_integer_storage(type, [&]<typename T>(T) { return round_exact<T>(in); });
}

// Rounding to tens or beyond moves a value by at most its own size.
MaybeInterval rounded_range(const BoundsArgs& in) {
  const MaybeInterval scaled = rescaled(in.range(0), power_of_ten(in.expr.args[0]->type.scale),
                                        power_of_ten(in.expr.type.scale));
  return !scaled || in.args.size() == 1 ? scaled : range_product(*scaled, {0, 2});
}

ExponentRange rounded_exponents(const BoundsArgs& in) {
  const ExponentRange a = in.exponents(0);
  if (in.args.size() == 1) return {0, std::max(a.high, 0) + 1};
  // A result other than zero is within a factor of two of the argument.
  return exponents_between(a.least() - 2, a.high + 2);
}

const Expr* without_digits(const Expr& expr, const BoundsOf& /*bounds*/) {
  return expr.args.size() == 1 ? expr.args[0].get() : nullptr;
}

[[gnu::cold]] std::string write_real_digits(Writer& out, const std::string& x, i64 digits) {
  const std::string unit =
      out.real_parameter(std::pow(10.0, std::abs(static_cast<double>(digits))));
  if (digits < 0) {
    return fmt::format(
        "finite_or(real_multiply(real_round(real_divide({0}, {1})), {1}), real_zero())", x, unit);
  }
  return fmt::format("finite_or(real_divide(real_round(real_multiply({0}, {1})), {1}), {0})", x,
                     unit);
}

[[gnu::cold]] Formula write_digits(Writer& out, const Expr& expr, const Value& x) {
  if (expr.args[1]->op != Op::Constant)
    throw HostOnly{Guard::Divergence, "rounds each row to its own number of digits"};
  const i64 digits = expr.args[1]->values->values<i64>()[0];
  if (x.type.is_real()) return {rounded_to(expr.type, write_real_digits(out, x.value, digits))};
  if (digits >= 0) return {x.value};
  if (-digits > most_zeroed_digits(x.type)) return {"widen(0u)"};
  const auto zeros = static_cast<int>(-digits);
  const std::string kept = out.let("w64", fmt::format("divide_to_nearest({}, {})", x.value,
                                                      out.unit_parameter(zeros + x.type.scale)));
  const std::string unit = out.unit_parameter(zeros);
  return {fmt::format("mul64({}, {})", kept, unit),
          fmt::format("product_overflows({}, {})", kept, unit)};
}

[[gnu::cold]] Formula write_rounding(Writer& out, const Expr& expr, Values args) {
  const Value& x = args[0];
  if (args.size() > 1) return write_digits(out, expr, x);
  if (x.type.is_real()) return {rounded_to(expr.type, fmt::format("real_round({})", x.value))};
  const int dropped = x.type.scale - expr.type.scale;
  if (dropped == 0) return {x.value};
  std::string_view function = expr.op == Op::Floor ? "divide_downwards" : "divide_upwards";
  if (expr.op == Op::Round) function = "divide_to_nearest";
  return {fmt::format("{}({}, {})", function, x.value, out.unit_parameter(dropped))};
}

Operand bind_rounding(const FunctionCall& call) {
  return {call.op == Op::Round ? round_nearest(call.args) : round_towards(call.op, call.args[0])};
}

// Adds what the three share.
constexpr ScalarFunction rounding(ScalarFunction function) {
  function.bind = bind_rounding;
  function.nulls = Nulls::Strict;
  function.fails = on_overflow;
  function.range = rounded_range;
  function.exponents = rounded_exponents;
  function.monotone_in = without_digits;
  function.steps = itself;
  function.gpu.write = write_rounding;
  return function;
}

constexpr std::array kRoundingList = {
    rounding({.names = {"floor"},
              .op = Op::Floor,
              .kernel = round_down,
              .gpu = {.real = {"real_floor({0})"}}}),
    rounding({.names = {"ceil ceiling"},
              .op = Op::Ceil,
              .kernel = round_up,
              .gpu = {.real = {"real_ceil({0})"}}}),
    rounding({.names = {"round"}, .arity = {1, 2}, .op = Op::Round, .kernel = round_half_away}),
};

}  // namespace

constinit const Family kRounding = kRoundingList;

}  // namespace sluice::scalar
