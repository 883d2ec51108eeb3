// Interval analysis: what an expression can evaluate to, given what its inputs can.
#pragma once

#include <functional>
#include <span>

#include "function/expr.h"
#include "storage/column.h"

namespace sluice {

struct ValueBounds {
  Interval range;           // Holds every Valid value of a Narrow or Wide type.
  ExponentRange exponents;  // Holds every Valid value of a Real type.
  bool nullable = false;
  bool can_fail = false;
  bool fails_itself = false;  // Whether this operator can fail on Valid arguments.
};

[[nodiscard]] ValueBounds bounds_of_type(Type type);
[[nodiscard]] ValueBounds bounds_of(const Vector& values);
[[nodiscard]] ValueBounds bounds_of(const Column& column);
// Of a node other than an Input, from its arguments' bounds.
[[nodiscard]] ValueBounds derive(const Expr& expr, std::span<const ValueBounds> args);
[[nodiscard]] ValueBounds analyse(const Expr& expr,
                                  const std::function<ValueBounds(size_t input)>& input);

// Whether the result is one of the arguments, and whether an argument only decides which.
inline bool is_choice(const Expr& expr) { return expr.op >= Op::Case && expr.op <= Op::Greatest; }
inline bool is_condition(const Expr& choice, size_t arg) {
  return choice.op == Op::Case && arg % 2 == 0 && arg + 1 < choice.args.size();
}

// Whether it may be a date or timestamp of 'infinity', or with a sign of -1 '-infinity'.
[[nodiscard]] bool may_be_infinite(Type type, const ValueBounds& bounds, int sign);

}  // namespace sluice
