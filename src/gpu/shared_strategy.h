// Groupings of the same rows in one kernel, which loads each column once for all of them. They
// divide workgroup memory, and their global tables lie one after another.
#pragma once

#include "gpu/group_strategy.h"

namespace sluice::gpu {

struct SharedStrategy {
  struct Member {
    const physical::GroupProgram* program;
    GroupStrategy strategy;
    u32 table_slot = 0;  // Where its records start, counted in records of its own size.

    [[nodiscard]] u64 first_word() const {
      return kHeaderWords + (u64{table_slot} * strategy.global.words);
    }
    [[nodiscard]] u64 words() const { return strategy.table_words() - kHeaderWords; }
  };

  std::vector<Member> members;
  physical::Scan scan;  // Every member's leaves, filters and row groups. It says only what to load.
  u32 staging_words = 0;

  [[nodiscard]] u64 table_words() const {
    return members.back().first_word() + members.back().words();
  }
};

// Whether all of its groups are in workgroup memory, and one scan is sure to complete them.
[[nodiscard]] bool can_share(const physical::GroupProgram& program, const GroupStrategy& strategy);

// Divides programs of equally many rows among kernels, in order. One that would gain nothing from
// any, or fits none, is left out. The programs must outlive the result.
[[nodiscard]] std::vector<SharedStrategy> share_scans(
    std::span<const physical::GroupProgram* const> programs, const Limits& limits);

}  // namespace sluice::gpu
