// Stacks the operators of one SELECT in the order that SQL gives its clauses.
#pragma once

#include "sql/binder/binder.h"
#include "sql/binder/expression_binder.h"

namespace sluice::sql {

// Every expression is over the source's columns, aggregates, windows and subqueries.
struct BoundClauses {
  std::vector<ExprPtr> outputs;
  ExprPtr where;
  ExprList keys;
  std::vector<size_t> key_places;  // Of each key as it was written.
  ExprPtr having;
  ExprPtr qualify;
  std::vector<ExprPtr> distinct_on;
  std::vector<SortKey> order;
};

struct SelectSource {
  logical::NodePtr plan;
  const Scope& scope;
  ExpressionBinder& expressions;  // It has bound the clauses.
};

// The result has no schema yet.
[[nodiscard]] BoundQuery plan_select(const syntax::Select& select, BoundClauses clauses,
                                     SelectSource source, const BindContext& context);

}  // namespace sluice::sql
