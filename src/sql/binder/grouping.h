#pragma once

#include <functional>

#include "function/rewrite.h"
#include "logical/plan.h"

namespace sluice::sql {

// A call of `grouping`, which has a bit for each argument that is no key of the row's set.
struct GroupingCall {
  logical::ColumnId id = 0;
  std::vector<ExprPtr> args;
  size_t offset = 0;
};

struct GroupingSets {
  std::vector<std::vector<size_t>> sets;  // Places among the keys.
  // Each call of `grouping`, with the places of its arguments.
  std::vector<std::pair<logical::ColumnId, std::vector<size_t>>> calls;
};

// The groups of each set in turn, under the aggregate's own ids. Other keys are NULL.
[[nodiscard]] logical::NodePtr group_by_sets(logical::NodePtr input, logical::Aggregate aggregate,
                                             const GroupingSets& sets, logical::ColumnIds& ids);

// Rewrites an expression to read the keys, which have consecutive ids from `first`. `other` sees
// each Input that is no part of a key, and may throw.
[[nodiscard]] ExprPtr over_groups(const ExprPtr& expr, const ExprList& keys,
                                  logical::ColumnId first,
                                  const std::function<void(const Expr& input)>& other);

}  // namespace sluice::sql
