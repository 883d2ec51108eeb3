#include "physical/merge/sharded_merger.h"

namespace sluice::physical {
namespace {

// Fewer are merged sooner than other threads would start.
constexpr size_t kManyGroups = 4096;
constexpr size_t kShards = 32;

}  // namespace

std::vector<Groups> ShardedMerger::split(const Pass& pass, const Groups& groups) const {
  Batch keys = decode_keys(pass, groups, grouping_.keys.size());
  clear_negative_zeros(keys);
  std::vector<Groups> shares;
  for (const Buffer<u32>& rows : rows_by_hash(keys, kShards)) shares.push_back(groups.take(rows));
  return shares;
}

Task<Done> ShardedMerger::add(const Pass& pass, std::vector<Groups> slices, Workers& workers) {
  size_t count = 0;
  for (const Groups& slice : slices) count += slice.count;
  if (count == 0) co_return Done{};
  most_added_ = std::max(most_added_, count);
  if (shards_.empty())
    shards_.assign(may_shard_ && count >= kManyGroups ? kShards : 1, Merger(grouping_));
  if (shards_.size() == 1) {
    shards_.front().add(pass, concatenate(std::move(slices)));
    co_return Done{};
  }
  std::vector<std::vector<Groups>> shares(slices.size());
  const Workers::Body split_slice = [&](size_t slice, unsigned) {
    shares[slice] = split(pass, std::exchange(slices[slice], {}));
  };
  co_await workers.run(slices.size(), split_slice);
  const Workers::Body merge = [&](size_t shard, unsigned) {
    std::vector<Groups> own;
    own.reserve(shares.size());
    for (std::vector<Groups>& share : shares) own.push_back(std::move(share[shard]));
    shards_[shard].add(pass, concatenate(std::move(own)));
  };
  co_return co_await workers.run(kShards, merge);
}

std::vector<Merger> ShardedMerger::take_shards() && {
  if (shards_.empty()) shards_.emplace_back(grouping_);
  return std::move(shards_);
}

}  // namespace sluice::physical
