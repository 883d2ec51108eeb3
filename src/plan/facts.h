// Interval analysis: what an expression can evaluate to, given what its inputs can.
#pragma once

#include <functional>
#include <span>

#include "expr/expr.h"
#include "table/column.h"

namespace sluice::plan {

struct Facts {
  Interval range;      // Holds every Valid value of a Narrow or Wide type.
  FloatWindow window;  // Holds every Valid value of a Real type.
  bool nullable = false;
  bool can_fail = false;
  bool fails_itself = false;  // Whether this operator can fail on Valid arguments.
};

[[nodiscard]] Facts facts_of(const Vector& values);
[[nodiscard]] Facts facts_of(const Column& column);
// Of a node other than an Input, from its arguments' facts.
[[nodiscard]] Facts derive(const Expr& expr, std::span<const Facts> args);
[[nodiscard]] Facts analyse(const Expr& expr, const std::function<Facts(size_t input)>& input);

// Whether the result is one of the arguments, and whether an argument only decides which.
inline bool is_choice(const Expr& expr) { return expr.op >= Op::Case && expr.op <= Op::Greatest; }
inline bool is_condition(const Expr& choice, size_t arg) {
  return choice.op == Op::Case && arg % 2 == 0 && arg + 1 < choice.args.size();
}

// Whether it may be a date or timestamp of 'infinity', or with a sign of -1 '-infinity'.
[[nodiscard]] bool may_be_infinite(Type type, const Facts& facts, int sign);

}  // namespace sluice::plan
