#pragma once

#include "physical/merge/accumulator.h"

namespace sluice::physical {

// Merges the groups of every pass over every segment by value, whichever back end found them.
class Merger {
 public:
  explicit Merger(const Grouping& grouping);

  void add(const Pass& pass, const Groups& groups);
  // Of another merger of the same grouping.
  void add(const Wire& partial);
  // A row for each group, and for DISTINCT one for each of a group's values. Those can be settled
  // into totals once no other merger can have them too.
  [[nodiscard]] Wire to_partial(bool settles_distinct) &&;
  // The keys, then the aggregates. Without keys there is one row, even for no input.
  [[nodiscard]] Batch finish() &&;

 private:
  std::vector<AggregateCall> results_;
  std::vector<Type> key_types_;
  RowIndex index_;
  std::vector<Accumulator> accumulators_;
};

// The first `count` of the pass's keys.
[[nodiscard]] Batch decode_keys(const Pass& pass, const Groups& groups, size_t count);

// The query's aggregates. `take(index)` gives the results of one of the grouping's own, and
// `statistic(call, first, count)` those of a statistic from so many sums.
[[nodiscard]] std::vector<Results> gather_results(
    std::span<const AggregateCall> results, const std::function<Results(size_t index)>& take,
    const std::function<Vector(const AggregateCall&, size_t first, size_t count)>& statistic);

// Rows with equal keys, and if asked equal DISTINCT values, go to one bucket in every process.
[[nodiscard]] std::vector<Wire> split_partial(const Wire& partial, u32 buckets, bool by_value);

}  // namespace sluice::physical
