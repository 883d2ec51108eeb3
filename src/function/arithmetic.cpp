#include <cmath>

#include "function/loops.h"
#include "function/operators.h"
#include "types/ordinal.h"

namespace sluice::operators {
namespace {

template <typename T>
void null_zero_divisors(Vector& result, const Vector& divisors) {
  const Reader<T> divisor(divisors);
  for (size_t row = 0; row < result.size(); ++row) {
    if (divisor[row] == 0 && result.valid(row)) result.set_state(row, State::Null);
  }
}

// The least integer over -1 overflows, and DuckDB fails its remainder too.
template <typename T>
Vector divide_integers(Op op, Type type, const Vector& a, const Vector& b) {
  const T least = static_cast<T>(type.range().low);
  const bool can_overflow = type.is_integer();
  const bool remainder = op == Op::Modulo;
  Vector result = zip<T>(type, a, b, [=](T x, T y) -> Checked<T> {
    if (y == 0) return {0, false};
    if (y != -1) return {remainder ? x % y : x / y, false};
    const auto negated = static_cast<T>(-static_cast<u128>(x));
    return {remainder ? 0 : negated, can_overflow && x == least};
  });
  null_zero_divisors<T>(result, b);
  return result;
}

template <typename T>
Vector integer_arithmetic(Op op, Type type, const Vector& a, const Vector& b) {
  const Bounds<T> bounds(type.range());
  const auto checked = [&](auto overflows) {
    return zip<T>(type, a, b, [=](T x, T y) {
      T value = 0;
      const bool overflowed = overflows(x, y, &value);
      return bounds.check(value, overflowed);
    });
  };
  switch (op) {
    case Op::Add: return checked([](T x, T y, T* z) { return __builtin_add_overflow(x, y, z); });
    case Op::Subtract:
      return checked([](T x, T y, T* z) { return __builtin_sub_overflow(x, y, z); });
    case Op::Multiply:
      return checked([](T x, T y, T* z) { return __builtin_mul_overflow(x, y, z); });
    default: return divide_integers<T>(op, type, a, b);
  }
}

Vector real_arithmetic(Op op, Type type, const Vector& a, const Vector& b) {
  switch (op) {
    case Op::Add: return zip<double>(type, a, b, std::plus{});
    case Op::Subtract: return zip<double>(type, a, b, std::minus{});
    case Op::Multiply: return zip<double>(type, a, b, std::multiplies{});
    case Op::Modulo:
      return zip<double>(type, a, b, [](double x, double y) { return std::fmod(x, y); });
    case Op::Pow: return zip<double>(type, a, b, [](double x, double y) { return std::pow(x, y); });
    default: return zip<double>(type, a, b, std::divides{});
  }
}

template <typename T>
Vector change_sign(Op op, Type type, const Vector& values) {
  const Bounds<T> bounds(type.range());
  const bool keep_positive = op == Op::Abs;
  return map<T>(type, values, [=](T x) {
    T negated = 0;
    const bool overflowed = __builtin_sub_overflow(T{0}, x, &negated);
    return keep_positive && x >= 0 ? bounds.check(x) : bounds.check(negated, overflowed);
  });
}

constexpr int kBandBits = 32;

i64 band_of(double value) {
  return std::isfinite(value) ? (unpack(value).exponent - kLeastExponent) / kBandBits : 0;
}

double within_band(double value) {
  return std::ldexp(value, -kLeastExponent - (kBandBits * static_cast<int>(band_of(value))));
}

}  // namespace

Vector arithmetic(Op op, Type type, const Vector& a, const Vector& b) {
  if (!type.is_real()) {
    return with_integer_storage(
        type, [&]<typename T>(T) { return integer_arithmetic<T>(op, type, a, b); });
  }
  Vector result = real_arithmetic(op, type, a, b);
  if (op == Op::IntegerDivide) null_zero_divisors<double>(result, b);
  // A double has over twice a float's digits, so rounding twice equals rounding once.
  if (type.id == TypeId::Float) {
    for (double& value : result.values<double>()) value = static_cast<float>(value);
  }
  return result;
}

Vector math(Op op, Type type, const Vector& values) {
  if (!values.type().is_real()) {
    return with_integer_storage(type,
                                [&]<typename T>(T) { return change_sign<T>(op, type, values); });
  }
  const auto each = [&](auto formula) { return map<double>(type, values, formula); };
  switch (op) {
    case Op::Negate: return each(std::negate{});
    case Op::Abs: return each([](double x) { return std::abs(x); });
    case Op::Sqrt: return each([](double x) { return Checked<double>{std::sqrt(x), x < 0}; });
    case Op::Ln: return each([](double x) { return Checked<double>{std::log(x), x <= 0}; });
    case Op::Band: return each([](double x) { return band_of(x); });
    default: return each([](double x) { return within_band(x); });
  }
}

}  // namespace sluice::operators
