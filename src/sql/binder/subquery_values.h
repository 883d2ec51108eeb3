#pragma once

#include <span>

#include "sql/query.h"

namespace sluice::sql {

// Puts constants and IN lists in place of subqueries, and folds what they make constant.
// `values[i]` is the value or the list of subquery i, for each one that the query uses.
[[nodiscard]] Query with_subquery_values(Query query, std::span<const Vector> values);

}  // namespace sluice::sql
