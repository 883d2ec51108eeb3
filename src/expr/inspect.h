// Small questions about expressions, which need no evaluation.
#pragma once

#include "expr/expr.h"

namespace sluice {

[[nodiscard]] inline std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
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
