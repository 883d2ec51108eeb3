// Functions of whole numbers, and of their bits.
#include <bit>
#include <functional>
#include <numeric>

#include "function/binding/arithmetic.h"
#include "function/scalar/rows.h"
#include "function/spelling.h"

namespace sluice::scalar {
namespace {

int width_of_integer(Type type) {
  return bits_in(static_cast<u128>(type.range().high)) + (type.is_unsigned() ? 0 : 1);
}

// The arguments as one integer type, which the result has too.
[[gnu::cold]] Operand bind_integers(const FunctionCall& call) {
  const Operand& last = call.args.back();
  const Type type =
      call.args.size() == 1 ? as_number(call.name, last)->type : number_type(call.args[0], last);
  if (!type.is_integer())
    fail(ErrorKind::Binding, "{} takes whole numbers, not {}", call.name, type.name());
  std::vector<ExprPtr> args;
  for (const Operand& arg : call.args) args.push_back(cast_to(type, arg.expr));
  return {call.node(type, std::move(args))};
}

template <typename Operation>
Vector bitwise(const KernelArgs& in) {
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    return zip<T>(in, [](T a, T b) -> T { return Operation()(a, b); });
  });
}

// The result has no more bits than the wider argument.
MaybeInterval bitwise_range(const BoundsArgs& in) {
  const Interval both = hull(in.range(0), in.range(1));
  const auto high = static_cast<i128>(
      (u128{1} << bits_in(static_cast<u128>(std::max(both.high, ~both.low)))) - 1);
  return Interval{both.low < 0 ? ~high : 0, high};
}

MaybeInterval masked_range(const BoundsArgs& in) {
  MaybeInterval range = bitwise_range(in);
  for (const ValueBounds& arg : in.args) {
    if (arg.range.low >= 0) range = Interval{0, std::min(range->high, arg.range.high)};
  }
  return range;
}

[[gnu::cold]] Operand bind_complement(const FunctionCall& call) {
  const ExprPtr value = as_number(call.name, call.args[0]);
  if (!value->type.is_integer())
    fail(ErrorKind::Binding, "~ takes a whole number, not {}", value->type.name());
  const i128 ones = value->type.is_unsigned() ? value->type.range().high : -1;
  return {call_named("xor", {{value}, {integer_of(value->type, ones)}})};
}

Vector shift_left(const KernelArgs& in) {
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    const auto high = static_cast<T>(in.expr.type.range().high);
    return zip<T>(in, [high](T x, T by) {
      const int places = static_cast<int>(std::clamp<T>(by, 0, (8 * sizeof(T)) - 1));
      const bool fits = x >= 0 && by >= 0 && x <= high >> places;
      return Checked<T>{(fits ? x : 0) << places, !fits};
    });
  });
}

// A distance outside the type's width gives 0, even for a negative number.
Vector shift_right(const KernelArgs& in) {
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    return zip<T>(in, [width = width_of_integer(in.expr.type)](T x, T by) -> T {
      return by >= 0 && by < width ? x >> (by & ((8 * sizeof(T)) - 1)) : 0;
    });
  });
}

Vector count_bits(const KernelArgs& in) {
  const u128 mask = ~u128{0} >> (128 - width_of_integer(in[0].type()));
  return with_integer_storage(in[0].type(), [&]<typename T>(T) {
    return map<T>(in, [mask](T x) {
      const u128 bits = static_cast<u128>(x) & mask;
      const int high = sizeof(T) == sizeof(u64) ? 0 : std::popcount(static_cast<u64>(bits >> 64));
      const i64 count = std::popcount(static_cast<u64>(bits)) + high;
      return Checked<i64>{count, count > INT8_MAX};
    });
  });
}

[[gnu::cold]] Operand bind_bit_count(const FunctionCall& call) {
  ExprPtr value = as_number(call.name, call.args[0]);
  if (!value->type.is_integer())
    fail(ErrorKind::Binding, "bit_count takes a whole number, not {}", value->type.name());
  return {call.node(TypeId::TinyInt, {std::move(value)})};
}

u128 common_divisor(u128 a, u128 b) {
  while (b != 0 && (a | b) >> 64 != 0) a = std::exchange(b, a % b);
  return b == 0 ? a : std::gcd(static_cast<u64>(a), static_cast<u64>(b));
}

template <bool kIsMultiple>
Vector divisor_or_multiple(const KernelArgs& in) {
  const auto most = static_cast<u128>(in.expr.type.range().high);
  return with_integer_storage(in.expr.type, [&]<typename T>(T) {
    return zip_rows<T>(in, [most](T a, T b) {
      u128 result = common_divisor(magnitude(a), magnitude(b));
      const bool overflowed = kIsMultiple && result != 0 &&
                              __builtin_mul_overflow(magnitude(a) / result, magnitude(b), &result);
      return Checked<T>{static_cast<T>(result), overflowed || result > most};
    });
  });
}

[[gnu::cold]] Operand bind_divisors(const FunctionCall& call) {
  const auto is_wide = [](const Operand& arg) { return arg.type().storage() == Storage::Wide; };
  const TypeId type = std::ranges::any_of(call.args, is_wide) ? TypeId::HugeInt : kBigInt;
  return {call.node(type, {as_parameter(call.name, type, call.args[0]),
                           as_parameter(call.name, type, call.args[1])})};
}

Vector factorial(const KernelArgs& in) {
  static constexpr auto kFactorials = [] {
    std::array<i128, 34> all{1};  // The next is no HUGEINT.
    for (size_t n = 1; n < all.size(); ++n) all[n] = all[n - 1] * static_cast<i128>(n);
    return all;
  }();
  return map_rows<i64>(in, [](i64 n) {
    const i64 last = std::ssize(kFactorials) - 1;
    return Checked<i128>{kFactorials[static_cast<size_t>(std::clamp<i64>(n, 0, last))], n > last};
  });
}

[[gnu::cold]] std::string overflow_failure(const Expr& expr, SpeltArgs args) {
  return fmt::format("overflow: {} does not fit {}", spell_call(expr, args), expr.type.name());
}

// Adds what the operators on two integers share.
constexpr ScalarFunction of_integers(ScalarFunction function) {
  function.arity = {2};
  if (function.bind == nullptr) function.bind = bind_integers;
  return strict({}, TypeId::Null, function);
}

constexpr auto kIntegerList = std::to_array<ScalarFunction>({
    of_integers({.names = {"&"},
                 .sign = " & ",
                 .kernel = bitwise<std::bit_and<>>,
                 .range = masked_range,
                 .gpu = {.exact = {"wide(low({0}) & low({1}), high({0}) & high({1}))"}}}),
    of_integers({.names = {"|"},
                 .sign = " | ",
                 .kernel = bitwise<std::bit_or<>>,
                 .range = bitwise_range,
                 .gpu = {.exact = {"wide(low({0}) | low({1}), high({0}) | high({1}))"}}}),
    of_integers({.names = {"xor"},
                 .kernel = bitwise<std::bit_xor<>>,
                 .range = bitwise_range,
                 .gpu = {.exact = {"xor64({0}, {1})"}}}),
    of_integers({.names = {"<<"},
                 .sign = " << ",
                 .kernel = shift_left,
                 .failure =
                     [](const Expr& expr, SpeltArgs x) {
                       return x[0].starts_with('-') || x[1].starts_with('-')
                                  ? fmt::format("cannot shift {} left by {}: one is negative", x[0],
                                                x[1])
                                  : overflow_failure(expr, x);
                     }}),
    of_integers(
        {.names = {">>"},
         .sign = " >> ",
         .kernel = shift_right,
         .range = [](const BoundsArgs& in) { return MaybeInterval(hull(in.range(0), {0, 0})); }}),
    {.names = {"~"}, .bind = bind_complement},
    {.names = {"bit_count"},
     .bind = bind_bit_count,
     .kernel = count_bits,
     .nulls = Nulls::Strict,
     .fails = on_overflow,
     .range =
         [](const BoundsArgs& in) {
           return MaybeInterval({0, width_of_integer(in.expr.args[0]->type)});
         }},
    of_integers({.names = {"gcd greatest_common_divisor"},
                 .bind = bind_divisors,
                 .kernel = divisor_or_multiple<false>,
                 .failure = overflow_failure}),
    of_integers({.names = {"lcm least_common_multiple"},
                 .bind = bind_divisors,
                 .kernel = divisor_or_multiple<true>,
                 .failure = overflow_failure}),
    strict({kInteger}, TypeId::HugeInt,
           {.names = {"factorial"}, .kernel = factorial, .failure = overflow_failure}),
});

}  // namespace

constinit const Family kIntegers = kIntegerList;

}  // namespace sluice::scalar
