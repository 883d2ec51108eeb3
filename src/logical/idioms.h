// Operators that are built of others.
#pragma once

#include "logical/plan.h"

namespace sluice::logical {

// Groups by the columns, which then stand for the keys.
[[nodiscard]] NodePtr make_distinct(NodePtr input, std::vector<ExprPtr>& columns, ColumnIds& ids);

// Adds each row's `row_number()` as that column.
[[nodiscard]] NodePtr number_rows(NodePtr input, std::vector<ExprPtr> partition,
                                  std::vector<SortKey> order, ColumnId number);

// A LIMIT for each partition by itself.
[[nodiscard]] NodePtr limit_partitions(NodePtr input, std::vector<ExprPtr> partition,
                                       std::vector<SortKey> order, const Limit& limit,
                                       ColumnIds& ids);

// That the expressions at each place are equal, or both NULL.
[[nodiscard]] std::vector<ExprPtr> not_distinct(std::span<const ExprPtr> a,
                                                std::span<const ExprPtr> b);

// A count, or a sum of counts, as a BIGINT that is 0 in place of NULL.
[[nodiscard]] ExprPtr count_or_zero(ExprPtr count);

// For groups that are about to be the padded side of a join. Each count gets a new id, and the
// columns that are returned give it under its old one, with 0 where there is no group.
[[nodiscard]] std::vector<Computed> take_counts(Aggregate& aggregate, ColumnIds& ids);

}  // namespace sluice::logical
