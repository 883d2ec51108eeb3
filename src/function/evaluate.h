#pragma once

#include <functional>

#include "function/expr.h"

namespace sluice {

// Gives the values of Input `index`. They must stay in place until the evaluation returns.
using InputReader = std::function<const Vector&(size_t index)>;

// Evaluates every row. A row that fails gets `State::Error`; nothing is thrown.
[[nodiscard]] Vector evaluate(const Expr& expr, size_t rows, const InputReader& input);
[[nodiscard]] Vector evaluate(const Expr& expr, const Batch& batch);

// Throws an `ErrorKind::Data` that names the operation and the values for the first failing row.
[[nodiscard]] Vector evaluate_or_throw(const Expr& expr, const Batch& batch);

}  // namespace sluice
