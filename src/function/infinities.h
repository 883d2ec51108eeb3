// What operators make of infinite dates and timestamps. Their formulas know only finite ones, so
// the host, the kernels and interval analysis each apply this rule afterwards.
#pragma once

#include "function/expr.h"

namespace sluice {

[[nodiscard]] OnInfinity on_infinity(const Expr& expr);

// Corrects the rows of `result` in which an argument of `expr` is infinite. `b` may be null.
void apply_infinities(const Expr& expr, const Vector& a, const Vector* b, Vector& result);

}  // namespace sluice
