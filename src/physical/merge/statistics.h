// Variance, covariance and correlation, from exact sums of the values and of their products.
// The textbook formula n * sum(xy) - sum(x) * sum(y) then cancels nothing that matters.
#pragma once

#include "physical/merge/accumulator.h"
#include "physical/merge/short_sum.h"

namespace sluice::physical {

[[nodiscard]] inline bool is_statistic(const AggregateCall& aggregate) {
  return aggregate.kind >= AggregateKind::Variance;
}

[[nodiscard]] std::vector<AggregateCall> sums_for(const AggregateCall& statistic);

// The places of those sums. With one argument there are just two: those of x and of its squares.
enum SumPlace : u8 { SumOfX, SumOfProducts, SumOfY, SquaresOfX, SquaresOfY };

// One group's sums, where they are short: each is its `ShortSum` times 2 to its exponent.
struct ShortSums {
  u64 count = 0;
  bool is_finite = true;
  std::array<ShortSum, SquaresOfY + 1> sums{};
  std::array<int, SquaresOfY + 1> exponents{};
};

// `sums_of` is asked for each group in turn. With a count under 2, the sums may be anything.
[[nodiscard]] Vector compute_statistic(
    const AggregateCall& statistic, size_t groups,
    const std::function<const ShortSums&(size_t group)>& sums_of);
// The same from sums of any length.
[[nodiscard]] Vector compute_statistic(const AggregateCall& statistic,
                                       std::span<const Accumulator> sums, size_t groups);

}  // namespace sluice::physical
