// Exact bin edges. Where an expression of one column is provably a step function of the column's
// codes, bisection finds each step, so a scan compares codes and never rounds.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "function/expr.h"
#include "storage/column.h"

namespace sluice::physical {

// Evaluates an expression whose every Input is one column, at these codes of that column.
[[nodiscard]] Vector evaluate_at(const Expr& expr, const Encoding& encoding,
                                 std::span<const u64> codes);

// Ascending codes from 0, such that the expression is constant from each to the next, NULL's code
// aside. Nothing if that cannot be proved, or takes thousands of pieces.
[[nodiscard]] std::optional<std::vector<u64>> find_edges(const ExprPtr& expr, const Column& column);

}  // namespace sluice::physical
