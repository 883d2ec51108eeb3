#include "function/float_bounds.h"

#include <algorithm>

#include "types/ordinal.h"

namespace sluice {
namespace {

constexpr FloatWindow kAnything{.low = kLeastExponent, .high = 1024, .non_finite = true};

// A window of zeros has sentinels for ends, which arithmetic must not see.
FloatWindow usable(FloatWindow window) {
  if (window.low > window.high) window.low = window.high = 0;
  return window;
}

FloatWindow cast_window(Type from, const ValueBounds& arg) {
  if (from.id == TypeId::Text || from.is_temporal()) return kAnything;
  if (from.is_real()) return {usable(arg.window).low, usable(arg.window).high + 1};
  const int bits = bits_in(std::max(magnitude(arg.range.low), magnitude(arg.range.high)));
  if (from.scale == 0) return {0, bits + 1};
  const int unit_bits = bits_in(static_cast<u128>(power_of_ten(from.scale)));
  return {-unit_bits - kSignificandBits - 1, std::max(bits - unit_bits, 0) + 2};
}

FloatWindow window_of(const Expr& expr, std::span<const ValueBounds> args) {
  const FloatWindow a = usable(args.front().window);
  const FloatWindow b = usable(args.back().window);
  switch (expr.op) {
    case Op::Cast: return cast_window(expr.args[0]->type, args[0]);
    case Op::Add:
    case Op::Subtract: return {std::min(a.low, b.low), std::max(a.high, b.high) + 1};
    case Op::Multiply: return {a.low + b.low, a.high + b.high + 1};
    case Op::Divide:
    case Op::IntegerDivide: {
      const Expr& divisor = *expr.args[1];
      const bool nonzero = divisor.op == Op::Constant && divisor.values->values<double>()[0] != 0;
      const int least_divisor = nonzero ? b.high - 1 : b.low;
      return {a.low - b.high - kSignificandBits - 1, a.high - least_divisor + 1, !nonzero};
    }
    case Op::Modulo: return {std::min(a.low, b.low), a.high, true};
    case Op::Negate:
    case Op::Abs: return a;
    case Op::Floor:
    case Op::Ceil:
    case Op::Round: {
      if (expr.args.size() == 1) return {0, std::max(a.high, 0) + 1};
      // A result other than zero is within a factor of two of the argument.
      return {a.low - kSignificandBits - 2, a.high + 2};
    }
    case Op::Sqrt: return {(a.low / 2) - kSignificandBits - 2, (a.high / 2) + 2};
    // The logarithm of a double next to 1 is about 2^-53, and that of the least is -744.
    case Op::Ln: return {(-2 * kSignificandBits) - 2, 10};
    case Op::InBand: return {0, kSignificandBits + 31};
    default: return kAnything;
  }
}

}  // namespace

ValueBounds real_bounds(const Expr& expr, std::span<const ValueBounds> args) {
  const int type_high = expr.type.id == TypeId::Float ? 128 : 1024;
  FloatWindow window = window_of(expr, args);
  const bool overflows = window.high > type_high;
  window.non_finite |= overflows || std::ranges::any_of(args, [](const ValueBounds& arg) {
                         return arg.window.non_finite;
                       });
  window.low = std::clamp(window.low, kLeastExponent, type_high);
  window.high = std::clamp(window.high, window.low, type_high);
  window.negative_zero = true;

  const bool cast_fails =
      expr.op == Op::Cast && (overflows || expr.args[0]->type.id >= TypeId::Date);
  return {.window = window, .fails_itself = cast_fails || expr.op == Op::Sqrt || expr.op == Op::Ln};
}

Interval band_bounds(const FloatWindow& window) {
  return {0, std::max(usable(window).high - kLeastExponent, 0) / 32};
}

}  // namespace sluice
