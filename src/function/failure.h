#pragma once

#include <string>

#include "function/expr.h"

namespace sluice {

// Names the operation and the values that made the expression fail on this row.
[[nodiscard]] std::string describe_failure(const Expr& expr, const Batch& batch, size_t row);

}  // namespace sluice
