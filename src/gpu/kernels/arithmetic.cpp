#include <cmath>

#include "function/formulas.h"
#include "gpu/kernels/operators.h"

namespace sluice::gpu {
namespace {

std::string call(std::string_view function, const std::string& a, const std::string& b) {
  return fmt::format("{}({}, {})", function, a, b);
}

i64 constant_digits(const Expr& round) {
  const Expr& digits = *round.args[1];
  if (digits.op != Op::Constant)
    throw Refusal{Guard::Divergence, "rounds each row to its own number of digits"};
  return digits.values->values<i64>()[0];
}

Formula round_real(KernelWriter& out, const Expr& expr, const std::string& x) {
  if (expr.args.size() == 1) return {fmt::format("real_round({})", x)};
  const i64 digits = constant_digits(expr);
  const std::string unit =
      real_parameter(out, std::pow(10.0, std::abs(static_cast<double>(digits))));
  if (digits < 0) {
    const std::string units = fmt::format("real_round({})", call("real_divide", x, unit));
    return {call("finite_or", call("real_multiply", units, unit), "real_zero()")};
  }
  const std::string units = fmt::format("real_round({})", call("real_multiply", x, unit));
  return {call("finite_or", call("real_divide", units, unit), x)};
}

// For what the library does not compute on bits, because each row would take a long loop.
void require_f64(const KernelWriter& out) {
  if (!out.limits().f64) throw Refusal{Guard::Precision, "needs f64, which the device lacks"};
}

Formula real_formula(KernelWriter& out, const Expr& expr, const std::string& a,
                     const std::string& b) {
  switch (expr.op) {
    case Op::Add: return {call("real_add", a, b)};
    case Op::Subtract: return {call("real_subtract", a, b)};
    case Op::Multiply: return {call("real_multiply", a, b)};
    case Op::Divide: return {call("real_divide", a, b)};
    case Op::IntegerDivide:
      return {.value = call("real_divide", a, b), .null = call("real_equal", b, "real_zero()")};
    case Op::Negate: return {fmt::format("real_negate({})", a)};
    case Op::Abs: return {fmt::format("real_abs({})", a)};
    case Op::Floor: return {fmt::format("real_floor({})", a)};
    case Op::Ceil: return {fmt::format("real_ceil({})", a)};
    case Op::Round: return round_real(out, expr, a);
    case Op::InBand: return {fmt::format("within_band({})", a)};
    case Op::Modulo: require_f64(out); return {call("fmod", a, b)};
    case Op::Sqrt:
      require_f64(out);
      return {fmt::format("sqrt({})", a), call("real_less", a, "real_zero()")};
    default:
      throw Refusal{Guard::Precision,
                    "has too many distinct values to tabulate, and a device's maths library "
                    "would round it differently"};
  }
}

Formula round_exact(KernelWriter& out, const Expr& expr, const Value& x) {
  if (expr.args.size() == 1) {
    const int dropped = x.type.scale - expr.type.scale;
    if (dropped == 0) return {x.value};
    std::string_view function = expr.op == Op::Floor ? "divide_downwards" : "divide_upwards";
    if (expr.op == Op::Round) function = "divide_to_nearest";
    return {call(function, x.value, unit_parameter(out, dropped))};
  }
  const i64 digits = constant_digits(expr);
  if (digits >= 0) return {x.value};
  if (-digits > most_zeroed_digits(x.type)) return {"widen(0u)"};
  const auto zeros = static_cast<int>(-digits);
  const std::string kept =
      out.let("w64", call("divide_to_nearest", x.value, unit_parameter(out, zeros + x.type.scale)));
  const std::string unit = unit_parameter(out, zeros);
  return {call("mul64", kept, unit), call("product_overflows", kept, unit)};
}

Formula divide(KernelWriter& out, const Expr& expr, const std::string& a, const std::string& b) {
  Formula formula{.value = call(expr.op == Op::Modulo ? "remainder_of" : "quotient", a, b),
                  .null = fmt::format("is_zero({})", b)};
  if (expr.type.is_integer() && expr.type.storage() == Storage::Narrow) {
    const std::string least = out.wide_parameter(static_cast<u64>(expr.type.range().low));
    formula.fails = fmt::format("(is_minus_one({}) && equal64({}, {}))", b, a, least);
  }
  return formula;
}

Formula integer_formula(KernelWriter& out, const Expr& expr, std::span<const Value> args) {
  const std::string& a = args.front().value;
  const std::string& b = args.back().value;
  switch (expr.op) {
    case Op::Add: return {call("add64", a, b), call("sum_overflows", a, b)};
    case Op::Subtract: return {call("sub64", a, b), call("difference_overflows", a, b)};
    case Op::Multiply: return {call("mul64", a, b), call("product_overflows", a, b)};
    case Op::IntegerDivide:
    case Op::Modulo: return divide(out, expr, a, b);
    case Op::Negate:
    case Op::Abs: {
      const std::string flips = expr.op == Op::Abs ? fmt::format("is_negative({})", a) : "true";
      return {choose(flips, fmt::format("negate64({})", a), a),
              call("difference_overflows", "widen(0u)", a)};
    }
    case Op::Band: return {fmt::format("widen(band_of({}))", a)};
    default: return round_exact(out, expr, args.front());
  }
}

}  // namespace

Formula write_arithmetic(KernelWriter& out, const Expr& expr, std::span<const Value> args) {
  if (!expr.type.is_real()) return integer_formula(out, expr, args);
  Formula formula = real_formula(out, expr, args.front().value, args.back().value);
  if (expr.type.id == TypeId::Float) formula.value = fmt::format("to_float({})", formula.value);
  return formula;
}

}  // namespace sluice::gpu
