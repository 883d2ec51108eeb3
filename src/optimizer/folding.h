// Substitution that also works out what becomes constant.
#pragma once

#include "function/rewrite.h"
#include "logical/copy.h"

namespace sluice::optimizer {

[[nodiscard]] ExprPtr fold_with(const ExprPtr& expr, const InputReplacer& replace);
[[nodiscard]] ExprPtr fold_with(const ExprPtr& expr, const logical::Replacements& replacements);

// Splits each AND, and drops repeats and what is always TRUE.
[[nodiscard]] std::vector<ExprPtr> tidy_conditions(std::span<const ExprPtr> conditions);
// The same for the operator's own, and for its sort keys that have become constant.
void tidy(logical::Node& node);

// Whether it is the constant FALSE or NULL.
[[nodiscard]] bool never_holds(const ExprPtr& condition);

// Whether it never holds where all of those columns are NULL.
[[nodiscard]] bool rejects_nulls(const ExprPtr& condition, const logical::ColumnSet& columns);

}  // namespace sluice::optimizer
