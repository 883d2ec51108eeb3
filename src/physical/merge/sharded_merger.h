#pragma once

#include "physical/merge/merger.h"

namespace sluice::physical {

// Merges on every thread. Many groups are shared among several mergers by the hash of their keys.
class ShardedMerger {
 public:
  // The grouping must outlive it. Without `may_shard` there is one merger.
  ShardedMerger(const Grouping& grouping, bool may_shard)
      : grouping_(grouping), may_shard_(may_shard && !grouping.keys.empty()) {}

  // All that one pass found.
  Task<Done> add(const Pass& pass, std::vector<Groups> slices, Workers& workers);
  [[nodiscard]] size_t most_added() const { return most_added_; }
  // At least one. No two have a group in common.
  [[nodiscard]] std::vector<Merger> take_shards() &&;

 private:
  const Grouping& grouping_;
  bool may_shard_;
  size_t most_added_ = 0;
  std::vector<Merger> shards_;
};

}  // namespace sluice::physical
