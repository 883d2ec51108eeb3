// The arithmetic operators. binding/arithmetic.h settles their types.
#include "function/binding/arithmetic.h"

#include <cmath>

#include "function/scalar/family.h"

namespace sluice::scalar {
namespace {

// A double has over twice a float's digits, so rounding twice equals rounding once.
template <typename Compute>
Vector zip_reals(const KernelArgs& in, Compute compute) {
  Vector result = zip<double>(in, compute);
  if (in.expr.type.id == TypeId::Float) {
    for (double& value : result.values<double>()) value = static_cast<float>(value);
  }
  return result;
}

// `compute` wraps around, as unsigned numbers do.
template <typename Compute, typename Overflows>
Vector zip_numbers(const KernelArgs& in, Compute compute, Overflows overflows) {
  if (in.expr.type.is_real()) return zip_reals(in, compute);
  if (!in.may_fail && in.expr.type.storage() == Storage::Narrow)
    return zip<i64>(in, [compute](u64 x, u64 y) { return static_cast<i64>(compute(x, y)); });
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    return zip_rows<T>(in, [overflows, bounds = Bounds<T>(in.expr.type.range())](T x, T y) {
      T value = 0;
      const bool overflowed = overflows(x, y, &value);
      return bounds.check(value, overflowed);
    });
  });
}

Vector add(const KernelArgs& in) {
  return zip_numbers(in, std::plus{},
                     [](auto x, auto y, auto* z) { return __builtin_add_overflow(x, y, z); });
}

Vector subtract(const KernelArgs& in) {
  return zip_numbers(in, std::minus{},
                     [](auto x, auto y, auto* z) { return __builtin_sub_overflow(x, y, z); });
}

Vector multiply(const KernelArgs& in) {
  return zip_numbers(in, std::multiplies{},
                     [](auto x, auto y, auto* z) { return __builtin_mul_overflow(x, y, z); });
}

Vector divide_reals(const KernelArgs& in) { return zip_reals(in, std::divides{}); }

template <typename T>
void null_zero_divisors(Vector& result, const Vector& divisors) {
  const std::span<const T> all = divisors.values<T>();
  if (union_of(all.size(), [](T divisor) { return u64{divisor == 0}; }, all.data()) == 0) return;
  const std::span<State> states = result.writable_states();
  combine(
      states,
      [](State state, T divisor) { return divisor == 0 ? std::max(state, State::Null) : state; },
      Reader<State>(result), Reader<T>(divisors));
}

// No rounding carries a quotient of such integers past a whole number.
Vector divide_as_doubles(const KernelArgs& in) {
  const i64 least = in.expr.type.is_integer() ? static_cast<i64>(in.expr.type.range().low) : 1;
  Vector result = zip<i64>(in, [least, remainder = in.expr.op == Op::Modulo](i64 x, i64 y) {
    const auto whole =
        static_cast<i64>(static_cast<double>(x) / static_cast<double>(y + i64{y == 0}));
    return Checked<i64>{remainder ? x - (whole * y) : whole,
                        u64{x == least} & u64{y == -1} & u64{least < 0}};
  });
  null_zero_divisors<i64>(result, in[1]);
  return result;
}

// The least integer over -1 overflows, and DuckDB fails its remainder too.
Vector divide_integers(const KernelArgs& in) {
  if (in.expr.type.storage() == Storage::Narrow && fits_doubles(in[0]) && fits_doubles(in[1]))
    return divide_as_doubles(in);
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    const T least = static_cast<T>(in.expr.type.range().low);
    const bool can_overflow = in.expr.type.is_integer();
    const bool remainder = in.expr.op == Op::Modulo;
    Vector result = zip_rows<T>(in, [=](T x, T y) -> Checked<T> {
      if (y == 0) return {0, false};
      if (y != -1) return {remainder ? x % y : x / y, false};
      const auto negative = static_cast<T>(-static_cast<u128>(x));
      return {remainder ? 0 : negative, can_overflow && x == least};
    });
    null_zero_divisors<T>(result, in[1]);
    return result;
  });
}

Vector quotient(const KernelArgs& in) {
  if (!in.expr.type.is_real()) return divide_integers(in);
  Vector result = divide_reals(in);
  null_zero_divisors<double>(result, in[1]);
  return result;
}

Vector modulo(const KernelArgs& in) {
  if (!in.expr.type.is_real()) return divide_integers(in);
  return zip_reals(in, [](double x, double y) { return std::fmod(x, y); });
}

Vector negate_or_abs(const KernelArgs& in) {
  const bool keep_positive = in.expr.op == Op::Abs;
  if (in.expr.type.is_real()) {
    return keep_positive ? map<double>(in, [](double x) { return std::abs(x); })
                         : map<double>(in, std::negate{});
  }
  if (!in.may_fail && in.expr.type.storage() == Storage::Narrow) {
    const auto negative = [](u64 x) { return static_cast<i64>(-x); };
    return keep_positive ? map<i64>(in, [=](i64 x) { return x < 0 ? negative(x) : x; })
                         : map<i64>(in, negative);
  }
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    return map_rows<T>(in, [keep_positive, bounds = Bounds<T>(in.expr.type.range())](T x) {
      T negative = 0;
      const bool overflowed = __builtin_sub_overflow(T{0}, x, &negative);
      return keep_positive && x >= 0 ? bounds.check(x) : bounds.check(negative, overflowed);
    });
  });
}

MaybeInterval with_negatives(const Interval& a) {
  const MaybeInterval negatives = range_difference({0, 0}, a);
  return negatives ? MaybeInterval(hull(a, *negatives)) : std::nullopt;
}

MaybeInterval abs_range(const BoundsArgs& in) {
  const MaybeInterval all = with_negatives(in.range(0));
  return all ? MaybeInterval({0, all->high}) : std::nullopt;
}

MaybeInterval quotient_range(const BoundsArgs& in) {
  const Interval& a = in.range(0);
  const Interval& b = in.range(1);
  if (b.low > 0) return hull({a.low / b.low, a.high / b.low}, {a.low / b.high, a.high / b.high});
  return b.low == 0 ? hull(a, {0, 0}) : with_negatives(a);
}

MaybeInterval remainder_range(const BoundsArgs& in) {
  const Interval& a = in.range(0);
  const Interval& b = in.range(1);
  // The least integer over -1 overflows, for the remainder too.
  if (a.low == in.expr.type.range().low && a.low < 0 && b.contains({-1, -1})) return std::nullopt;
  const auto limit =
      static_cast<i128>(std::max({magnitude(b.low), magnitude(b.high), u128{1}}) - 1);
  return Interval{std::clamp<i128>(a.low, -limit, 0), std::clamp<i128>(a.high, 0, limit)};
}

bool may_divide_by_zero(const BoundsArgs& in) {
  return in.expr.type.is_real() ? in.expr.op == Op::IntegerDivide : in.range(1).contains({0, 0});
}

ExponentRange sum_exponents(const BoundsArgs& in) {
  return {std::min(in.exponents(0).low, in.exponents(1).low),
          std::max(in.exponents(0).high, in.exponents(1).high) + 1};
}

ExponentRange product_exponents(const BoundsArgs& in) {
  return exponents_of_product(in.exponents(0), in.exponents(1));
}

ExponentRange quotient_exponents(const BoundsArgs& in) {
  const ExponentRange a = in.exponents(0);
  const ExponentRange b = in.exponents(1);
  const Expr& divisor = *in.expr.args[1];
  ExponentRange result = exponents_between(a.least() - b.high, a.high - b.least() + 1);
  result.non_finite = divisor.op != Op::Constant || divisor.values->values<double>()[0] == 0;
  return result;
}

ExponentRange remainder_exponents(const BoundsArgs& in) {
  return {std::min(in.exponents(0).low, in.exponents(1).low), in.exponents(0).high, true};
}

// Zero and the infinities could turn an infinity into NaN.
const Expr* beside_constant(const Expr& expr, size_t moving, bool zero_allowed) {
  const Expr& other = *expr.args[1 - moving];
  if (other.op != Op::Constant || !other.values->valid(0)) return nullptr;
  const double value = other.type.is_real() ? other.values->values<double>()[0] : 1;
  return std::isfinite(value) && (zero_allowed || value != 0) ? expr.args[moving].get() : nullptr;
}

template <bool kZeroAllowed>
const Expr* in_either(const Expr& expr, const BoundsOf& /*bounds*/) {
  const Expr* const first = beside_constant(expr, 0, kZeroAllowed);
  return first != nullptr ? first : beside_constant(expr, 1, kZeroAllowed);
}

[[gnu::cold]] Formula write_division(Writer& out, const Expr& expr, Values args) {
  const std::string& a = args[0].value;
  const std::string& b = args[1].value;
  const char* const function = expr.op == Op::Modulo ? "remainder_of" : "quotient";
  Formula formula{.value = fmt::format("{}({}, {})", function, a, b),
                  .null = fmt::format("is_zero({})", b)};
  if (expr.type.is_integer() && expr.type.storage() == Storage::Narrow) {
    const std::string least = out.wide_parameter(static_cast<u64>(expr.type.range().low));
    formula.fails = fmt::format("(is_minus_one({}) && equal64({}, {}))", b, a, least);
  }
  return formula;
}

Operand bind_abs(const FunctionCall& call) {
  return {change_sign(Op::Abs, as_number(call.name, call.args[0]))};
}

Operand bind_mod(const FunctionCall& call) { return {arithmetic("%", call.args[0], call.args[1])}; }

constexpr auto kArithmeticList = std::to_array<ScalarFunction>({
    {.op = Op::Add,
     .sign = " + ",
     .kernel = add,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return range_sum(in.range(0), in.range(1)); },
     .exponents = sum_exponents,
     .monotone_in = in_either<true>,
     .gpu = {{"add64({0}, {1})", "sum_overflows({0}, {1})"}, {"real_add({0}, {1})"}}},
    {.op = Op::Subtract,
     .sign = " - ",
     .kernel = subtract,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return range_difference(in.range(0), in.range(1)); },
     .exponents = sum_exponents,
     .monotone_in = in_either<true>,
     .gpu = {{"sub64({0}, {1})", "difference_overflows({0}, {1})"}, {"real_subtract({0}, {1})"}}},
    {.op = Op::Multiply,
     .sign = " * ",
     .kernel = multiply,
     .nulls = Nulls::Strict,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return range_product(in.range(0), in.range(1)); },
     .exponents = product_exponents,
     .monotone_in = in_either<false>,
     .gpu = {{"mul64({0}, {1})", "product_overflows({0}, {1})"}, {"real_multiply({0}, {1})"}}},
    {.op = Op::Divide,
     .sign = " / ",
     .kernel = divide_reals,
     .nulls = Nulls::Strict,
     .fails = never,
     .exponents = quotient_exponents,
     .monotone_in = in_dividend,
     .gpu = {.real = {"real_divide({0}, {1})"}}},
    {.op = Op::IntegerDivide,
     .sign = " // ",
     .kernel = quotient,
     .nulls = Nulls::Strict,
     .adds_nulls = may_divide_by_zero,
     .fails = on_overflow,
     .range = quotient_range,
     .exponents = quotient_exponents,
     .monotone_in = in_dividend,
     .steps = [](const ExprPtr& expr) { return expr->type.is_real() ? nullptr : expr; },
     .gpu = {.real = {.value = "real_divide({0}, {1})", .null = "real_equal({1}, real_zero())"},
             .write = write_division}},
    {.names = {"mod"},
     .arity = {2},
     .bind = bind_mod,
     .op = Op::Modulo,
     .sign = " % ",
     .kernel = modulo,
     .nulls = Nulls::Strict,
     .adds_nulls = may_divide_by_zero,
     .fails = on_overflow,
     .range = remainder_range,
     .exponents = remainder_exponents,
     .gpu = {.real = {.value = "fmod({0}, {1})", .needs_f64 = true}, .write = write_division}},
    {.op = Op::Negate,
     .label = "-",
     .kernel = negate_or_abs,
     .nulls = Nulls::Strict,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return range_difference({0, 0}, in.range(0)); },
     .exponents = [](const BoundsArgs& in) { return in.exponents(0); },
     .monotone_in = in_first,
     .gpu = {{"negate64({0})", "difference_overflows(widen(0u), {0})"}, {"real_negate({0})"}}},
    {.names = {"abs"},
     .bind = bind_abs,
     .op = Op::Abs,
     .kernel = negate_or_abs,
     .nulls = Nulls::Strict,
     .fails = on_overflow,
     .range = abs_range,
     .exponents = [](const BoundsArgs& in) { return in.exponents(0); },
     .gpu = {{"select({0}, negate64({0}), is_negative({0}))",
              "difference_overflows(widen(0u), {0})"},
             {"real_abs({0})"}}},
});

}  // namespace

constinit const Family kArithmetic = kArithmeticList;

const Expr* in_dividend(const Expr& expr, const BoundsOf& /*bounds*/) {
  return beside_constant(expr, 0, false);
}

}  // namespace sluice::scalar
