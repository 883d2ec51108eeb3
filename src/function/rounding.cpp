#include <cmath>

#include "function/formulas.h"
#include "function/loops.h"
#include "function/operators.h"

namespace sluice::operators {
namespace {

template <typename T>
Vector drop_decimals(Op op, Type type, const Vector& values) {
  const auto unit = static_cast<T>(power_of_ten(values.type().scale - type.scale));
  const auto each = [&](auto formula) { return map<T>(type, values, formula); };
  if (unit == 1) return each([](T x) { return x; });
  switch (op) {
    case Op::Floor: return each([=](T x) { return floor_div(x, unit); });
    case Op::Ceil: return each([=](T x) { return divide_upwards(x, unit); });
    default: return each([=](T x) { return divide_to_nearest(x, unit); });
  }
}

// To tens, hundreds and so on. Digits that are not negative change nothing.
template <typename T>
Vector round_exact(Type type, const Vector& values, const Vector& digits) {
  const Bounds<T> bounds(type.range());
  const int most = most_zeroed_digits(values.type());
  const auto one = static_cast<T>(power_of_ten(values.type().scale));
  return zip<T, i64>(type, values, digits, [=](T x, i64 kept) {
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

Vector round_reals(Type type, const Vector& values, const Vector& digits) {
  const bool to_float = type.id == TypeId::Float;
  // The digits are nearly always a constant, so the last power is kept.
  i64 last_digits = 0;
  double unit = 1;
  return zip<double, i64>(type, values, digits, [&](double x, i64 kept) -> double {
    if (kept != last_digits) unit = std::pow(10.0, std::abs(static_cast<double>(kept)));
    last_digits = kept;
    const double rounded = round_real(x, unit, kept < 0);
    return to_float ? static_cast<float>(rounded) : rounded;
  });
}

}  // namespace

Vector round(Op op, Type type, const Vector& values) {
  if (!type.is_real()) {
    return with_integer_storage(type,
                                [&]<typename T>(T) { return drop_decimals<T>(op, type, values); });
  }
  switch (op) {
    case Op::Floor: return map<double>(type, values, [](double x) { return std::floor(x); });
    case Op::Ceil: return map<double>(type, values, [](double x) { return std::ceil(x); });
    default: return map<double>(type, values, [](double x) { return std::round(x); });
  }
}

Vector round_to_digits(Type type, const Vector& values, const Vector& digits) {
  if (type.is_real()) return round_reals(type, values, digits);
  return with_integer_storage(type,
                              [&]<typename T>(T) { return round_exact<T>(type, values, digits); });
}

}  // namespace sluice::operators
