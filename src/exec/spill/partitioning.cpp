#include "exec/spill/partitioning.h"

#include "exec/join/hints.h"
#include "exec/list_rows.h"
#include "physical/merge/row_index.h"

namespace sluice::exec::spill {
namespace {

std::vector<logical::Comparison> hashable_keys(const logical::Node& node) {
  const auto& join = *node.as<logical::Join>();
  std::vector<logical::Comparison> keys = join::equalities_of(node);
  if (join.test && join.test->op == Op::Equal &&
      (join.kind == logical::JoinKind::Semi || needs_witnesses(node)))
    keys.push_back(*join.test);
  std::erase_if(keys, [](const auto& key) { return key.left->type != key.right->type; });
  return keys;
}

std::vector<ExprPtr> common_partition(std::span<const logical::Windowed> windows) {
  if (windows.empty()) return {};
  std::vector<ExprPtr> keys = windows.front().call.partition;
  for (const logical::Windowed& window : windows) {
    std::erase_if(keys, [&](const ExprPtr& key) {
      return std::ranges::none_of(window.call.partition,
                                  [&](const ExprPtr& own) { return same_expr(own, key); });
    });
  }
  return keys;
}

}  // namespace

std::vector<std::vector<ExprPtr>> partition_keys(const logical::Node& node) {
  std::vector<std::vector<ExprPtr>> keys(std::max<size_t>(node.inputs.size(), 1));
  if (const auto* const grouping = node.as<logical::Aggregate>())
    keys[0] = exprs_of(grouping->keys);
  if (const auto* const window = node.as<logical::Window>())
    keys[0] = common_partition(window->windows);
  if (node.is<logical::Join>()) {
    for (const logical::Comparison& key : hashable_keys(node)) {
      keys[0].push_back(key.left);
      keys[1].push_back(key.right);
    }
  }
  if (keys[0].empty()) keys.clear();
  return keys;
}

bool needs_witnesses(const logical::Node& node) {
  using enum logical::JoinKind;
  const auto* const join = node.as<logical::Join>();
  return join != nullptr && join->test && join->conditions.empty() &&
         (join->kind == Anti || join->kind == Mark);
}

Task<std::vector<RowNumbers>> partition_rows(const Chunk& chunk, std::vector<ExprPtr> keys,
                                             u32 partitions, u32 salt, Workers& workers) {
  keys.push_back(make_constant(Vector::of_integer(TypeId::BigInt, salt)));
  const RowList rows = list_rows(chunk, keys);
  std::vector<std::vector<Buffer<u32>>> stretches(rows.chunk_count(keys));
  const RowList::Take hash = [&](size_t stretch, unsigned, Batch values) {
    physical::clear_negative_zeros(values);
    stretches[stretch] = physical::rows_by_hash(values, partitions);
  };
  co_await rows.evaluate(keys, hash, workers);
  const u64 each = RowList::chunk_rows(keys);
  std::vector<RowNumbers> lists(partitions);
  const Workers::Body gather = [&](size_t partition, unsigned) {
    const auto own = std::make_shared<Buffer<u32>>();
    for (size_t stretch = 0; stretch < stretches.size(); ++stretch) {
      for (const u32 row : stretches[stretch][partition])
        own->push_back(static_cast<u32>(stretch * each) + row);
    }
    lists[partition] = own;
  };
  co_await workers.run(partitions, gather);
  co_return lists;
}

}  // namespace sluice::exec::spill
