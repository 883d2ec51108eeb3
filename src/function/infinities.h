// What operators make of infinite dates and timestamps. Their formulas know only finite ones, so
// the host, the kernels and interval analysis each apply this rule afterwards.
#pragma once

#include "function/declaration.h"

namespace sluice {

[[nodiscard]] OnInfinity on_infinity(const Expr& expr);

// Corrects the rows of `result` in which an argument is infinite.
void apply_infinities(const KernelArgs& in, Vector& result);

}  // namespace sluice
