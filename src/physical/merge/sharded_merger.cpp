#include "physical/merge/sharded_merger.h"

#include <numeric>

namespace sluice::physical {
namespace {

// Fewer are merged sooner than other threads would start.
constexpr size_t kManyGroups = 4096;
constexpr size_t kFewestShards = 32;
constexpr size_t kMostShards = 512;
// So many fit a thread's cache.
constexpr size_t kShardGroups = size_t{1} << 14;

// A slice in the order of its groups' shards.
struct Sharded {
  Groups groups;
  std::vector<u32> firsts;  // Of each shard, and then the end.
};

Sharded by_shard(const Pass& pass, size_t key_count, const Groups& groups, size_t shards) {
  Batch keys = decode_keys(pass, groups, key_count);
  clear_negative_zeros(keys);
  Buffer<u32> order = buckets_by_hash(keys, static_cast<u32>(shards));
  std::vector<u32> firsts(shards + 2);
  for (const u32 shard : order) ++firsts[shard + 2];
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  Buffer<u32> rows(order.size());
  for (u32 row = 0; const u32 shard : order) rows[firsts[shard + 1]++] = row++;
  return {groups.take(rows), std::move(firsts)};
}

}  // namespace

Task<Done> ShardedMerger::add(const Pass& pass, std::vector<Groups> slices, Workers& workers) {
  size_t count = 0;
  for (const Groups& slice : slices) count += slice.count;
  if (count == 0) co_return Done{};
  most_added_ = std::max(most_added_, count);
  const size_t wanted = std::clamp(count / kShardGroups, kFewestShards, kMostShards);
  if (shards_.empty())
    shards_.assign(may_shard_ && count >= kManyGroups ? wanted : 1, Merger(grouping_));
  if (shards_.size() == 1) {
    shards_.front().add(pass, concatenate(std::move(slices)));
    co_return Done{};
  }
  std::vector<Sharded> sorted(slices.size());
  const Workers::Body split = [&](size_t slice, unsigned) {
    sorted[slice] =
        by_shard(pass, grouping_.keys.size(), std::exchange(slices[slice], {}), shards_.size());
  };
  co_await workers.run(slices.size(), split);
  const Workers::Body merge = [&](size_t shard, unsigned) {
    std::vector<GroupRange> own;
    own.reserve(sorted.size());
    for (const auto& [groups, firsts] : sorted)
      own.push_back({&groups, firsts[shard], firsts[shard + 1]});
    shards_[shard].add(pass, concatenate(own));
  };
  co_return co_await workers.run(shards_.size(), merge);
}

std::vector<Merger> ShardedMerger::take_shards() && {
  if (shards_.empty()) shards_.emplace_back(grouping_);
  return std::move(shards_);
}

}  // namespace sluice::physical
