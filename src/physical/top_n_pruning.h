#pragma once

#include <atomic>

#include "physical/grouping.h"
#include "physical/groups.h"

namespace sluice::physical {

// For a pass that gives final groups, of which the first `wanted` in this order are needed.
// Nothing unless the order starts with a count, descending.
[[nodiscard]] std::optional<TopNPruning> plan_top_n_pruning(const Grouping& grouping,
                                                            const Pass& pass,
                                                            std::span<const SortKey> order,
                                                            u64 wanted);

// How far the first key's code is shifted to fit 32 bits, where it breaks a tie.
[[nodiscard]] int tie_shift(const GroupProgram& program);

// Drops the groups that cannot be among a program's top n, while they are still codes. Any thread
// that has seen enough of them knows a standing which none of the top n is below, and shares it.
class TopNPruner {
 public:
  explicit TopNPruner(const GroupProgram& program) : program_(program) {}

  [[nodiscard]] Groups candidates(const Groups& groups);

 private:
  const GroupProgram& program_;
  std::atomic<u64> cutoff_ = 0;
};

}  // namespace sluice::physical
