#pragma once

#include <functional>
#include <span>

#include "sql/query.h"

namespace sluice::sql {

// The position of `expr` in `list`, where it is added unless an equal one is there.
size_t intern(std::vector<ExprPtr>& list, const ExprPtr& expr);

// Gives what stands for an Input that is no part of a key, or throws.
using UngroupedInput = std::function<ExprPtr(const Expr& input)>;

// Rewrites HAVING, windows, sort keys and outputs to read the keys, and whatever `other` gives.
void read_groups(Query& query, std::span<const ExprPtr> keys, const UngroupedInput& other);

// SELECT DISTINCT: groups by the outputs. `offset` is where to report a sort key that is not among
// them.
[[nodiscard]] Query make_distinct(Query query, size_t offset);

}  // namespace sluice::sql
