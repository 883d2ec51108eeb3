#include "function/binding/arithmetic.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "function/binding/build.h"
#include "function/binding/conditions.h"

namespace sluice::binding {
namespace {

constexpr int kMostNarrowDigits = 18;

Op arithmetic_op(std::string_view sign) {
  if (sign == "+") return Op::Add;
  if (sign == "-") return Op::Subtract;
  if (sign == "*") return Op::Multiply;
  if (sign == "/") return Op::Divide;
  if (sign == "//") return Op::IntegerDivide;
  return sign == "%" ? Op::Modulo : Op::Pow;
}

[[noreturn]] void fail_operands(std::string_view sign, Type a, Type b) {
  fail(ErrorKind::Binding, "cannot compute {} {} {}", a.name(), sign, b.name());
}

ExprPtr call_as(Op op, Type type, const Operand& a, const Operand& b) {
  return call(op, type, {cast_to(type, a.expr), cast_to(type, b.expr)});
}

// A function of a decimal takes its type from its arguments, so a NULL among them leaves it none.
ExprPtr untyped_null() { return null_of(TypeId::Null); }

// A result of two 64-bit decimals stays one, and is checked for overflow instead.
int capped_precision(int wanted, Type a, Type b) {
  const bool narrow =
      std::max(as_decimal(a).precision, as_decimal(b).precision) <= kMostNarrowDigits;
  return std::min(wanted, narrow ? kMostNarrowDigits : kMostDigits);
}

ExprPtr multiply_decimals(const Operand& a, const Operand& b) {
  const int scale = a.type().scale + b.type().scale;
  if (scale > kMostDigits) {
    fail(ErrorKind::Binding, "this product needs {} decimal places, but a DECIMAL has at most {}",
         scale, kMostDigits);
  }
  const int wanted = as_decimal(a.type()).precision + as_decimal(b.type()).precision;
  const int precision = scale < kMostNarrowDigits ? capped_precision(wanted, a.type(), b.type())
                                                  : std::min(wanted, kMostDigits);
  const Type type = Type::decimal(precision, scale);
  const auto factor = [&](const Operand& side) {
    const bool ready = side.type().id == TypeId::Decimal && side.type().storage() == type.storage();
    return ready ? side.expr : cast_to(Type::decimal(precision, side.type().scale), side.expr);
  };
  return call(Op::Multiply, type, {factor(a), factor(b)});
}

// Decimals that no DECIMAL spans divide as doubles, but a zero divisor still gives NULL.
ExprPtr long_remainder(const Operand& a, const Operand& b) {
  const Operand divisor{cast_to(TypeId::Double, b.expr)};
  return call_as(Op::Modulo, TypeId::Double, a,
                 {null_if(divisor, {integer_of(TypeId::Integer, 0)})});
}

ExprPtr decimal_arithmetic(Op op, const Operand& a, const Operand& b) {
  if (op == Op::IntegerDivide) return call_as(op, TypeId::Double, a, b);
  if (is_null_constant(a.expr) || is_null_constant(b.expr)) return untyped_null();
  if (op == Op::Multiply) return multiply_decimals(a, b);
  const Type span = spanning_decimal(a.type(), b.type());
  if (op == Op::Modulo) {
    return span.precision > kMostDigits ? long_remainder(a, b) : call_as(op, span, a, b);
  }
  return call_as(
      op, Type::decimal(capped_precision(span.precision + 1, a.type(), b.type()), span.scale), a,
      b);
}

bool fits_integer(const Operand& operand) {
  return operand.type().id == TypeId::Null || operand.widens_to(TypeId::Integer);
}

ExprPtr date_arithmetic(std::string_view sign, const Operand& a, const Operand& b) {
  const Op op = arithmetic_op(sign);
  const bool from_date = a.type().id == TypeId::Date;
  if (op == Op::Add || op == Op::Subtract) {
    if (from_date && fits_integer(b)) {
      return call(op, TypeId::Date, {a.expr, cast_to(TypeId::Integer, b.expr)});
    }
    if (op == Op::Add && b.type().id == TypeId::Date && fits_integer(a)) {
      return date_arithmetic(sign, b, a);
    }
  }
  if (op == Op::Subtract && from_date && b.type().id == TypeId::Date)
    return call(op, TypeId::BigInt, {a.expr, b.expr});
  fail_operands(sign, a.type(), b.type());
}

bool may_be_number(const Operand& operand) {
  return operand.type().is_numeric() || operand.type().id == TypeId::Null ||
         operand.is_string_literal();
}

ExprPtr round_decimal(ExprPtr number, const ExprPtr& digits) {
  if (is_null_constant(number) || is_null_constant(digits)) return untyped_null();
  if (digits->op != Op::Constant) {
    fail(ErrorKind::Unsupported,
         "rounding a DECIMAL to digits that are not constant is not supported");
  }
  const Type from = number->type;
  const auto kept = static_cast<int>(digits->values->integer(0));
  if (kept >= from.scale) return number;
  if (kept < 0) {
    return call(Op::Round, Type::decimal(from.precision, 0), {std::move(number), digits});
  }
  return call(Op::Round, Type::decimal(from.precision, kept), {std::move(number)});
}

ExprPtr digits_to_keep(const Operand& digits) {
  if (!fits_integer(digits) && !digits.is_string_literal()) {
    fail(ErrorKind::Binding, "round takes its digits as an INTEGER, not {}", digits.type().name());
  }
  return cast_to(TypeId::Integer, digits.expr);
}

ExprPtr square_or_power(const ExprPtr& power) {
  if (power->op != Op::Pow) return power;
  const Expr& exponent = *power->args[1];
  const bool is_two = exponent.op == Op::Constant && exponent.values->valid(0) &&
                      exponent.values->values<double>()[0] == 2;
  return is_two ? call(Op::Square, TypeId::Double, {power->args[0]}) : power;
}

}  // namespace

// Unlike a comparison, arithmetic on a signed and an unsigned type goes straight to BIGINT.
Type number_type(const Operand& a, const Operand& b) {
  if (a.is_string_literal() || b.is_string_literal()) {
    const Type other = (a.is_string_literal() ? b : a).type();
    return other.is_integer() || other.is_real() ? other : TypeId::Double;
  }
  const Type type = common_type(std::array{a, b}, Meeting::Choice);
  if (type.id == TypeId::Null) return TypeId::BigInt;
  const bool is_new = type.is_integer() && type != a.type() && type != b.type();
  return is_new && type.id != TypeId::HugeInt ? TypeId::BigInt : type;
}

ExprPtr arithmetic(std::string_view sign, const Operand& a, const Operand& b) {
  if (a.type().is_temporal() || b.type().is_temporal()) return date_arithmetic(sign, a, b);
  const Op op = arithmetic_op(sign);
  const bool both_strings = a.is_string_literal() && b.is_string_literal() && op != Op::Pow;
  if (!may_be_number(a) || !may_be_number(b) || both_strings) {
    fail_operands(sign, a.type(), b.type());
  }
  if (op == Op::Pow) return square_or_power(call_as(op, TypeId::Double, a, b));
  const Type type = number_type(a, b);
  if (op == Op::Divide) return call_as(op, type.is_real() ? type : TypeId::Double, a, b);
  return type.id == TypeId::Decimal ? decimal_arithmetic(op, a, b) : call_as(op, type, a, b);
}

ExprPtr change_sign(Op op, ExprPtr number) {
  const Type type = number->type;
  if (type.id == TypeId::Decimal && is_null_constant(number)) return untyped_null();
  return op == Op::Abs && type.is_unsigned() ? number : call(op, type, {std::move(number)});
}

ExprPtr round_towards(Op op, const Operand& operand) {
  const ExprPtr number = as_number(op == Op::Floor ? "floor" : "ceil", operand);
  const Type type = number->type;
  if (type.is_integer()) return cast_to(TypeId::Double, number);
  if (type.is_real()) return call(op, type, {number});
  if (is_null_constant(number)) return untyped_null();
  return type.scale == 0 ? number : call(op, Type::decimal(type.precision, 0), {number});
}

ExprPtr round_nearest(std::span<const Operand> args) {
  ExprPtr number = as_number("round", args[0]);
  const ExprPtr digits = args.size() > 1 ? digits_to_keep(args[1]) : integer_of(TypeId::Integer, 0);
  if (number->type.id == TypeId::Decimal) return round_decimal(number, digits);
  if (number->type.is_unsigned()) {
    number = cast_to(number->type.id == TypeId::UBigInt ? TypeId::HugeInt : TypeId::BigInt, number);
  }
  const bool known = digits->op == Op::Constant && digits->values->valid(0);
  if (known && number->type.is_integer() && digits->values->integer(0) >= 0) return number;
  if (known && digits->values->integer(0) == 0) return call(Op::Round, number->type, {number});
  return call(Op::Round, number->type, {number, digits});
}

}  // namespace sluice::binding
