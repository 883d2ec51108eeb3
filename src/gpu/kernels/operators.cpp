#include "gpu/kernels/operators.h"

#include <algorithm>

#include "function/infinities.h"
#include "types/infinite_time.h"
#include "types/ordinal.h"

namespace sluice::gpu {
namespace {

Interval w64_range() { return Type(TypeId::BigInt).range(); }

Value write_constant(KernelWriter& out, const Vector& constant) {
  Value result{.type = constant.type(), .null = constant.valid(0) ? "false" : "true"};
  if (result.type.is_real()) {
    result.value = real_parameter(out, constant.values<double>()[0]);
  } else if (result.type.id == TypeId::Boolean) {
    result.value = fmt::format("({} != 0u)", out.parameter(static_cast<u32>(constant.integer(0))));
  } else {
    result.value = out.wide_parameter(static_cast<u64>(constant.integer(0)));
  }
  return result;
}

std::string less(const Value& a, const Value& b) {
  if (a.type.is_real()) return fmt::format("real_less({}, {})", a.value, b.value);
  return fmt::format("less64({}, {})", a.ordinal(), b.ordinal());
}

std::string equal(const Value& a, const Value& b) {
  if (a.type.is_real()) return fmt::format("real_equal({}, {})", a.value, b.value);
  return fmt::format("equal64({}, {})", a.ordinal(), b.ordinal());
}

// Flipping the top bit makes an unsigned search serve signed ordinals.
std::string write_in(KernelWriter& out, const Vector& list, Value needle) {
  constexpr u64 kTopBit = u64{1} << 63;
  std::vector<u64> entries;
  for (size_t i = 0; i < list.size(); ++i) {
    const i128 ordinal =
        list.type().is_real() ? ordinal_of(list.values<double>()[i] + 0.0) : list.integer(i);
    if (w64_range().contains({ordinal, ordinal}))
      entries.push_back(static_cast<u64>(ordinal) ^ kTopBit);
  }
  if (entries.empty()) return "false";
  if (needle.type.is_real())
    needle = {TypeId::Double, fmt::format("without_negative_zero({})", needle.value)};
  const ConstantTable table = out.add_table(entries, 8);
  const std::string key =
      out.let("w64", fmt::format("xor64({}, wide(0u, 0x80000000u))", needle.ordinal()));
  return fmt::format("equal64({}, {})", table.at(write_search(out, table, key)), key);
}

Formula write_formula(KernelWriter& out, const Expr& expr, std::span<const Value> args) {
  const Value& a = args.front();
  const Value& b = args.back();
  switch (expr.op) {
    case Op::Cast: return write_cast(out, expr.type, a);
    case Op::Relabel: return {a.value};
    case Op::Equal: return {equal(a, b)};
    case Op::NotEqual: return {negated(equal(a, b))};
    case Op::Less: return {less(a, b)};
    case Op::LessEqual: return {negated(less(b, a))};
    case Op::Greater: return {less(b, a)};
    case Op::GreaterEqual: return {negated(less(a, b))};
    case Op::In: return {write_in(out, *expr.values, a)};
    case Op::Not: return {negated(a.value)};
    case Op::DateTrunc:
    case Op::Extract: return write_date_part(out, expr, a);
    case Op::DivideDown: return {fmt::format("divide_downwards({}, {})", a.value, b.value)};
    case Op::AddMonths: return write_add_months(out, a, b);
    case Op::ShiftZone: return write_zone_shift(out, *expr.values, a);
    default: return write_arithmetic(out, expr, args);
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

Value write_connective(KernelWriter& out, Op op, std::span<const Value> args) {
  std::string decided = "false";
  Value result{.type = TypeId::Boolean};
  for (const Value& arg : args) {
    decided = either(decided, both(op == Op::And ? negated(arg.value) : arg.value, arg.is_valid()));
    result.null = either(result.null, arg.null);
    result.error = either(result.error, arg.error);
  }
  decided = out.let("bool", decided);
  result.value = op == Op::And ? negated(decided) : decided;
  result.null = both(result.null, negated(decided));
  result.error = both(result.error, negated(decided));
  return result;
}

Value pick(KernelWriter& out, const std::string& condition, const Value& then,
           const Value& otherwise) {
  const std::string taken = out.let("bool", condition);
  return {then.type, out.let(kernel_type(then.type), choose(taken, then.value, otherwise.value)),
          out.let("bool", choose(taken, then.null, otherwise.null)),
          out.let("bool", choose(taken, then.error, otherwise.error))};
}

Value write_case(KernelWriter& out, std::span<const Value> args) {
  Value result = args.back();
  for (size_t then = args.size() - 1; then > 0; then -= 2) {
    const Value& when = args[then - 2];
    result = pick(out, when.is_true(), args[then - 1], result);
    result.error = either(when.error, result.error);
  }
  return result;
}

// Coalesce, Least and Greatest: each argument in turn may replace the result so far.
Value write_contest(KernelWriter& out, Op op, std::span<const Value> args) {
  Value result = args.front();
  for (const Value& next : args.subspan(1)) {
    std::string replaces = result.is_null();
    if (op != Op::Coalesce) {
      const std::string beats = op == Op::Least ? less(next, result) : less(result, next);
      replaces = either(either(replaces, next.error),
                        both(beats, both(result.is_valid(), next.is_valid())));
    }
    result = pick(out, replaces, next, result);
  }
  return result;
}

Value write_node(KernelWriter& out, const Expr& expr, std::span<const Value> args,
                 const ValueBounds& bounds) {
  switch (expr.op) {
    case Op::Constant: return write_constant(out, *expr.values);
    case Op::IsNull: return {expr.type, args[0].null, "false", args[0].error};
    case Op::MayHold: {
      const std::string holds = choose(args[0].null, "false", args[0].value);
      return {expr.type, either(args[0].error, holds), "false", "false"};
    }
    case Op::NotDistinct: {
      const std::string same = choose(either(args[0].null, args[1].null),
                                      both(args[0].null, args[1].null), equal(args[0], args[1]));
      return {expr.type, same, "false", either(args[0].error, args[1].error)};
    }
    case Op::And:
    case Op::Or: return write_connective(out, expr.op, args);
    case Op::Case: return write_case(out, args);
    case Op::Coalesce:
    case Op::Least:
    case Op::Greatest: return write_contest(out, expr.op, args);
    default: return write_strict(out, expr, args, bounds);
  }
}

}  // namespace

std::string Value::ordinal() const {
  if (type.id == TypeId::Boolean) return fmt::format("widen(u32({}))", value);
  if (type.id == TypeId::Float) return fmt::format("float_ordinal({})", value);
  return type.id == TypeId::Double ? fmt::format("double_ordinal({})", value) : value;
}

std::string_view kernel_type(Type type) {
  if (type.id == TypeId::Boolean) return "bool";
  return type.is_real() ? "f64" : "w64";
}

void require_kernel_value(Type type, const ValueBounds& bounds) {
  if (type.id == TypeId::Text || (!type.is_real() && !w64_range().contains(bounds.range)))
    throw physical::without_codes(type);
}

std::string real_parameter(KernelWriter& out, double value) {
  return fmt::format("real_from_bits({})", out.wide_parameter(std::bit_cast<u64>(value)));
}

std::string unit_parameter(KernelWriter& out, int digits) {
  if (digits > 18)
    throw Refusal{Guard::Precision, "scales a decimal by more than 64 bits can hold"};
  return out.wide_parameter(static_cast<u64>(power_of_ten(digits)));
}

std::string write_search(KernelWriter& out, const ConstantTable& table, const std::string& code) {
  std::string found = out.var("u32", "0u");
  out.open("for (var length: u32 = {}; length > 1u; length -= length / 2u)", table.size);
  out.line("let middle: u32 = {} + length / 2u;", found);
  const std::string entry = table.at("middle");
  const std::string before = table.width == 8 ? fmt::format("below64({}, {})", code, entry)
                                              : fmt::format("{} < {}", code, entry);
  out.line("{0} = select(middle, {0}, {1});", found, before);
  out.close();
  return found;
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
