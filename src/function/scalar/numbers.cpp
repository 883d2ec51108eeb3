// Further functions of numbers. Most are rewritten as others, and so run wherever those do.
#include <cmath>

#include "function/binding/arithmetic.h"
#include "function/binding/conditions.h"
#include "function/scalar/rows.h"
#include "types/ordinal.h"

namespace sluice::scalar {
namespace {

Operand small_literal(i64 value) { return {integer_of(kInteger, value), true}; }

Operand computed(Text sign, const Operand& a, const Operand& b) { return {arithmetic(sign, a, b)}; }

ExprPtr is_below_zero(const ExprPtr& number) {
  return comparison("<", {number}, {cast_to(number->type, small_literal(0).expr)});
}

// Floor or Ceil, whichever is given for a number that is not negative, and else the other.
ExprPtr round_by_sign(Op op, const ExprPtr& number) {
  return either_of(is_below_zero(number),
                   round_towards(op == Op::Floor ? Op::Ceil : Op::Floor, {number}),
                   round_towards(op, {number}));
}

// NaN has the sign 0.
[[gnu::cold]] Operand bind_sign(const FunctionCall& call) {
  const ExprPtr x = as_number(call.name, call.args[0]);
  const auto sign = [](int value) { return integer_of(TypeId::TinyInt, value); };
  ExprPtr is_zero = comparison("=", {x}, small_literal(0));
  if (x->type.is_real()) is_zero = connect(Op::Or, {is_zero, call_named("isnan", {{x}})});
  return {either_of(is_below_zero(x), sign(-1),
                    either_of(is_zero, sign(0),
                              either_of(negation(is_zero), sign(1), null_of(TypeId::TinyInt))))};
}

Vector truncate_digits(const KernelArgs& in) {
  const Type from = in[0].type();
  if (from.is_real()) {
    i64 last_digits = 0;
    double unit = 1;
    return zip_rows<double, i64>(in, [&](double x, i64 kept) -> double {
      if (kept != last_digits) unit = std::pow(10.0, std::abs(static_cast<double>(kept)));
      last_digits = kept;
      const double cut = kept < 0 ? std::trunc(x / unit) * unit : std::trunc(x * unit) / unit;
      if (!std::isfinite(cut)) return x;
      return from.id == TypeId::Float ? static_cast<float>(cut) : cut;
    });
  }
  return with_integer_storage(from, [&]<typename T>(T) {
    constexpr int kDigitsOfStorage = sizeof(T) == sizeof(i64) ? 18 : kMostDigits;
    i64 last_dropped = 0;
    T unit = 1;
    const auto one = static_cast<T>(power_of_ten(from.scale - in.expr.type.scale));
    return zip_rows<T, i64>(in, [&](T x, i64 kept) -> T {
      const i64 dropped = std::max<i64>(from.scale - kept, 0);
      if (dropped > kDigitsOfStorage) return 0;
      if (dropped != last_dropped) unit = static_cast<T>(power_of_ten(static_cast<int>(dropped)));
      last_dropped = dropped;
      return (x - (x % unit)) / one;
    });
  });
}

[[gnu::cold]] Operand bind_trunc(const FunctionCall& call) {
  const ExprPtr x = as_number(call.name, call.args[0]);
  if (call.args.size() == 1) return {x->type.is_integer() ? x : round_by_sign(Op::Floor, x)};
  const ExprPtr digits = as_parameter(call.name, kInteger, call.args[1]);
  // A decimal keeps the digits that `round` would.
  Type type = x->type;
  if (type.id == TypeId::Decimal) type = call_named("round", {{x}, {digits}})->type;
  return {call.node(type, {x, digits})};
}

Vector away_to_even(const KernelArgs& in) {
  return map<double>(in, [](double x) {
    const double whole = std::ceil(std::abs(x));
    const double even = std::floor(whole / 2) * 2 == whole ? whole : whole + 1;
    return x == 0 ? x : std::copysign(even, x);
  });
}

// A half goes to the even neighbour.
[[gnu::cold]] Operand bind_round_even(const FunctionCall& call) {
  const Operand& x = call.args[0];
  const Operand& digits = call.args[1];
  const Operand two = small_literal(2);
  const Operand unit = computed("**", small_literal(10), computed("+", digits, small_literal(1)));
  const Operand next_digit =
      computed("%", computed("*", {call_named("abs", {x})}, unit), small_literal(10));
  return {either_of(comparison("=", next_digit, small_literal(5)),
                    computed("*", {call_named("round", {computed("/", x, two), digits})}, two).expr,
                    call_named("round", {x, digits}))};
}

[[gnu::cold]] Operand bind_floored(const FunctionCall& call) {
  Operand quotient{round_towards(Op::Floor, computed("/", call.args[0], call.args[1]))};
  if (call.name == "fdiv") return quotient;
  return computed("-", call.args[0], computed("*", call.args[1], quotient));
}

// Newton's method, in operations that round alike on every machine. The last step has an exact
// residue, so a perfect cube gives its root.
double cube_root(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  int exponent = 0;
  const double fraction = std::frexp(std::abs(x), &exponent);
  const int third = floor_div(exponent, 3);
  const double scaled = fraction * (1 << (exponent - (3 * third)));  // From 0.5 up to 4.
  double root = 0.6 + (scaled * (0.45 - (0.051 * scaled)));
  for (int step = 0; step < 2; ++step) {
    const double cube = root * root * root;
    root *= (cube + scaled + scaled) / (cube + cube + scaled);
  }
  const double square = root * root;
  const double residue = std::fma(square, root, -scaled) + (std::fma(root, root, -square) * root);
  return std::copysign((root - (residue / (3 * square))) * power_of_two(third), x);
}

constexpr auto kNumberList = std::to_array<ScalarFunction>({
    {.names = {"sign"}, .bind = bind_sign},
    strict(
        {}, TypeId::Null,
        {.names = {"trunc"},
         .arity = {1, 2},
         .bind = bind_trunc,
         .kernel = truncate_digits,
         .range = [](const BoundsArgs& in) { return MaybeInterval(hull(in.range(0), {0, 0})); }}),
    strict({kDouble}, kDouble, {.names = {"even"}, .kernel = away_to_even}),
    {.names = {"round_even roundbankers"}, .arity = {2}, .bind = bind_round_even},
    {.names = {"fdiv fmod"}, .arity = {2}, .bind = bind_floored},
    strict({kDouble}, kDouble,
           {.names = {"cbrt"},
            .kernel = [](const KernelArgs& in) { return map_rows<double>(in, cube_root); },
            .is_costly = true}),
});

}  // namespace

constinit const Family kNumbers = kNumberList;

}  // namespace sluice::scalar
