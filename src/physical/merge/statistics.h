// Variance, covariance and correlation, from exact sums of the values and of their products.
// The textbook formula n * sum(xy) - sum(x) * sum(y) then cancels nothing that matters.
#pragma once

#include "physical/merge/accumulator.h"

namespace sluice::physical {

[[nodiscard]] inline bool is_statistic(const AggregateCall& aggregate) {
  return aggregate.kind >= AggregateKind::Variance;
}

[[nodiscard]] std::vector<AggregateCall> sums_for(const AggregateCall& statistic);

// `sums` are those above.
[[nodiscard]] Vector compute_statistic(const AggregateCall& statistic,
                                       std::span<const Accumulator> sums, size_t groups);

}  // namespace sluice::physical
