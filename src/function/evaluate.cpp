#include "function/evaluate.h"

#include <algorithm>

#include "base/error.h"
#include "function/evaluator.h"
#include "function/failure.h"

namespace sluice {

Vector evaluate(const Expr& expr, size_t rows, const InputReader& input,
                const InputBounds& bounds) {
  if (rows == 0) return {expr.type, 0};
  Vector result = expr.op == Op::Input ? input(expr.index)
                                       : Evaluator(std::array{&expr}, bounds).release(0, input);
  return result.size() == rows ? std::move(result) : result.repeat(0, rows);
}

Vector evaluate(const Expr& expr, const Batch& batch) {
  return evaluate(expr, batch.rows,
                  [&](size_t index) -> const Vector& { return batch.columns[index]; });
}

Vector evaluate_or_throw(const Expr& expr, const Batch& batch, const InputBounds& bounds) {
  Vector result = evaluate(
      expr, batch.rows, [&](size_t index) -> const Vector& { return batch.columns[index]; },
      bounds);
  const std::span<const State> states = result.states();
  if (!has_errors(states)) return result;
  const auto failed = std::ranges::find(states, State::Error);
  const auto row = static_cast<size_t>(failed - states.begin());
  fail(ErrorKind::Data, "{}", describe_failure(expr, batch, row));
}

}  // namespace sluice
