#pragma once

#include <functional>

#include "function/bounds.h"

namespace sluice {

// Gives the values of Input `index`. They must stay in place until the evaluation returns.
using InputReader = std::function<const Vector&(size_t index)>;

// With these, checks that cannot fail are left out.
using InputBounds = std::function<ValueBounds(size_t index)>;

// Evaluates every row. A row that fails gets `State::Error`; nothing is thrown.
[[nodiscard]] Vector evaluate(const Expr& expr, size_t rows, const InputReader& input,
                              const InputBounds& bounds = {});
[[nodiscard]] Vector evaluate(const Expr& expr, const Batch& batch);

// Throws an `ErrorKind::Data` that names the operation and the values for the first failing row.
[[nodiscard]] Vector evaluate_or_throw(const Expr& expr, const Batch& batch,
                                       const InputBounds& bounds = {});

}  // namespace sluice
