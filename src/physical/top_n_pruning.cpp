#include "physical/top_n_pruning.h"

namespace sluice::physical {
namespace {

constexpr u64 kMostTopGroups = 2048;

// Whether ascending codes are ascending values, with NULL last.
bool sorts_by_codes(const KeyRecipe& key) {
  const Encoding& encoding = key.encoding;
  return encoding.is_sorted && !key.null_flag &&
         (!encoding.null_code || *encoding.null_code > encoding.max_code);
}

bool continues_by_keys(const Pass& pass, std::span<const SortKey> order) {
  for (size_t key = 0; key < pass.keys.size(); ++key) {
    const SortKey& next = order[key + 1];
    if (next.expr->index != key || next.descending || next.nulls_first ||
        !sorts_by_codes(pass.keys[key]))
      return false;
  }
  return true;
}

}  // namespace

std::optional<TopNPruning> plan_top_n_pruning(const Grouping& grouping, const Pass& pass,
                                              std::span<const SortKey> order, u64 wanted) {
  // No error may depend on which of the other groups a back end drops.
  const auto cannot_fail = [](const AggregateCall& aggregate) {
    return aggregate.kind <= AggregateKind::Max &&
           (!aggregate.argument || aggregate.argument->type.storage() != Storage::Wide);
  };
  const auto is_input = [](const SortKey& key) { return key.expr->op == Op::Input; };
  const size_t keys = grouping.keys.size();
  if (wanted == 0 || wanted > kMostTopGroups || order.size() <= keys ||
      !std::ranges::all_of(order, is_input) ||
      !std::ranges::all_of(grouping.results, cannot_fail) || !order.front().descending ||
      order.front().expr->index < keys)
    return std::nullopt;
  const AggregateRecipe& count = pass.aggregates[order.front().expr->index - keys];
  if (count.value) return std::nullopt;
  return TopNPruning{count.count, static_cast<u32>(wanted), continues_by_keys(pass, order)};
}

int tie_shift(const GroupProgram& program) {
  return std::max(bits_in(program.keys.front().encoding.last_code()) - 32, 0);
}

Groups TopNPruner::candidates(const Groups& groups) {
  const TopNPruning& top_n = program_.top_n.value();
  const auto standing = [counts = groups.measures[top_n.measure].front().data(),
                         codes = groups.keys.front().data(), shift = tie_shift(program_),
                         ties = top_n.by_keys ? ~u32{0} : 0](u32 group) {
    return (counts[group] << 32) | (~(codes[group] >> shift) & ties);
  };
  u64 cutoff = cutoff_;
  Buffer<u32> kept;
  for (u32 group = 0; group < groups.count; ++group) {
    if (standing(group) >= cutoff) kept.push_back(group);
  }
  if (kept.size() >= top_n.groups) {
    const auto last = kept.begin() + (top_n.groups - 1);
    std::ranges::nth_element(kept, last, std::greater{}, standing);
    const u64 own = standing(*last);
    while (own > cutoff && !cutoff_.compare_exchange_weak(cutoff, own)) {
    }
    std::erase_if(kept, [&](u32 group) { return standing(group) < own; });
  }
  return groups.take(kept);
}

}  // namespace sluice::physical
