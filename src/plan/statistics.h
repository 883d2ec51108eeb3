// Variance, covariance and correlation, from exact sums of the values and of their products.
// The textbook formula n * sum(xy) - sum(x) * sum(y) then cancels nothing that matters.
#pragma once

#include "plan/accumulator.h"

namespace sluice::plan {

[[nodiscard]] inline bool is_statistic(const sql::Aggregate& aggregate) {
  return aggregate.kind >= sql::AggregateKind::Variance;
}

[[nodiscard]] std::vector<sql::Aggregate> sums_for(const sql::Aggregate& statistic);

// `sums` are those above.
[[nodiscard]] Vector compute_statistic(const sql::Aggregate& statistic,
                                       std::span<const Accumulator> sums, size_t groups);

}  // namespace sluice::plan
