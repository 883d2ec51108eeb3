// Small questions about expressions, which need no evaluation.
#pragma once

#include "function/expr.h"

namespace sluice {

[[nodiscard]] inline std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

// From this many terms on, work is cut into smaller steps, so that a host can stop it between two.
inline constexpr size_t kManyTerms = 512;

[[nodiscard]] inline size_t count_terms(std::span<const ExprPtr> exprs) {
  size_t terms = exprs.size();
  for (const ExprPtr& expr : exprs) terms += count_terms(expr->args);
  return terms;
}

// The comparison that gives the same answer with its arguments swapped.
[[nodiscard]] inline Op mirrored(Op op) {
  switch (op) {
    case Op::Less: return Op::Greater;
    case Op::LessEqual: return Op::GreaterEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterEqual: return Op::LessEqual;
    default: return op;
  }
}

}  // namespace sluice
