#pragma once

#include "plan/accumulator.h"

namespace sluice::plan {

// Merges the groups of every pass over every segment by value, whichever back end found them.
class Merger {
 public:
  explicit Merger(const Grouping& grouping);

  void add(const Pass& pass, const Groups& groups);
  // The keys, then the aggregates. Without keys there is one row, even for no input.
  [[nodiscard]] Batch finish() &&;

 private:
  size_t key_count_;
  RowIndex index_;
  std::vector<Accumulator> accumulators_;
};

}  // namespace sluice::plan
