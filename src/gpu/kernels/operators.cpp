#include "gpu/kernels/operators.h"

#include <algorithm>

#include "function/infinities.h"
#include "function/registry.h"
#include "types/infinite_time.h"

namespace sluice::gpu {
namespace {

using shader::Formula;

Interval w64_range() { return Type(TypeId::BigInt).range(); }

Value write_constant(KernelWriter& out, const Vector& constant) {
  Value result{.type = constant.type(), .null = constant.valid(0) ? "false" : "true"};
  if (result.type.is_real()) {
    result.value = out.real_parameter(constant.values<double>()[0]);
  } else if (result.type.id == TypeId::Boolean) {
    result.value = fmt::format("({} != 0u)", out.parameter(static_cast<u32>(constant.integer(0))));
  } else {
    result.value = out.wide_parameter(static_cast<u64>(constant.integer(0)));
  }
  return result;
}

Formula write_formula(KernelWriter& out, const Expr& expr, std::span<const Value> args) {
  const ScalarFunction& function = function_of(expr);
  const GpuSource& source = function.gpu;
  // A pattern sees no flags, so it cannot handle NULL.
  if (function.nulls == Nulls::Strict && !args.empty()) {
    const GpuPattern& pattern = args[0].type.is_real() ? source.real : source.exact;
    if (pattern.needs_f64 && !out.limits().f64)
      throw Refusal{Guard::Precision, "needs f64, which the device lacks"};
    const auto filled = [&](const char* text) {
      return fmt::format(fmt::runtime(text), args.front().value, args.back().value);
    };
    if (pattern.value != nullptr) {
      return {shader::rounded_to(expr.type, filled(pattern.value)), filled(pattern.fails),
              filled(pattern.null)};
    }
  }
  if (source.write == nullptr || function.nulls == Nulls::Unknown) {
    throw Refusal{Guard::Divergence,
                  "has too many distinct values to tabulate, and runs only on the host"};
  }
  try {
    return source.write(out, expr, args);
  } catch (const shader::HostOnly& refused) {
    throw Refusal{refused.guard, refused.reason};
  }
}

std::string outside_type(KernelWriter& out, Type type, const std::string& value) {
  const Interval range = type.range();
  const Interval limit = w64_range();
  if (range.contains(limit)) return "false";
  const std::string low = out.wide_parameter(static_cast<u64>(std::max(range.low, limit.low)));
  const std::string high = out.wide_parameter(static_cast<u64>(std::min(range.high, limit.high)));
  return fmt::format("(less64({0}, {1}) || less64({2}, {0}))", value, low, high);
}

// As `apply_infinities` does on the host.
void write_infinities(KernelWriter& out, const Expr& expr, std::span<const Value> args,
                      Formula& formula) {
  const OnInfinity rule = on_infinity(expr);
  if (rule == OnInfinity::Ordinary) return;
  for (const Value& arg : args) {
    for (const int sign : {-1, 1}) {
      if (!sluice::may_be_infinite(arg.type, arg.bounds, sign)) continue;
      const auto infinity = [&](Type type) { return wide_literal(sign * infinity_of(type)); };
      const std::string found =
          out.let("bool", fmt::format("equal64({}, {})", arg.value, infinity(arg.type)));
      if (rule == OnInfinity::Keep) {
        formula.value = choose(found, infinity(expr.type), formula.value);
        formula.fails = both(formula.fails, negated(found));
      } else {
        std::string& flag = rule == OnInfinity::Null ? formula.null : formula.fails;
        flag = either(flag, found);
      }
    }
  }
}

// An operator that gives NULL for a NULL argument.
Value write_strict(KernelWriter& out, const Expr& expr, std::span<const Value> args,
                   const ValueBounds& bounds) {
  Formula formula = write_formula(out, expr, args);
  write_infinities(out, expr, args, formula);
  Value result{expr.type, out.let(kernel_type(expr.type), formula.value)};
  if (bounds.nullable) result.null = formula.null;
  for (const Value& arg : args) {
    result.null = either(result.null, arg.null);
    result.error = either(result.error, arg.error);
  }
  if (bounds.fails_itself) {
    if (kernel_type(expr.type) == "w64") {
      formula.fails = either(formula.fails, outside_type(out, expr.type, result.value));
    }
    result.error = either(result.error, both(formula.fails, negated(result.null)));
  }
  return result;
}

Value write_node(KernelWriter& out, const Expr& expr, std::span<const Value> args,
                 const ValueBounds& bounds) {
  if (expr.op == Op::Constant) return write_constant(out, *expr.values);
  if (function_of(expr).nulls == Nulls::Strict) return write_strict(out, expr, args, bounds);
  Formula formula = write_formula(out, expr, args);
  write_infinities(out, expr, args, formula);
  return {expr.type, std::move(formula.value), std::move(formula.null), std::move(formula.fails)};
}

}  // namespace

void require_kernel_value(Type type, const ValueBounds& bounds) {
  if (type.id == TypeId::Text || (!type.is_real() && !w64_range().contains(bounds.range)))
    throw physical::without_codes(type);
}

Value write_operator(KernelWriter& out, const Expr& expr, std::span<const Value> args) {
  std::vector<ValueBounds> arg_bounds;
  arg_bounds.reserve(args.size());
  for (const Value& arg : args) arg_bounds.push_back(arg.bounds);
  const ValueBounds bounds = sluice::derive(expr, arg_bounds);
  require_kernel_value(expr.type, bounds);
  const Value node = write_node(out, expr, args, bounds);
  return {expr.type, out.let(kernel_type(expr.type), node.value),
          bounds.nullable ? out.let("bool", node.null) : "false", out.let("bool", node.error),
          bounds};
}

}  // namespace sluice::gpu
