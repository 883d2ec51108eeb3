#pragma once

#include <atomic>

#include "cpu/addends.h"
#include "physical/pair_set.h"

namespace sluice::cpu {

// A `physical::PairSet` that a scan's threads share.
class SeenPairs {
 public:
  SeenPairs(const physical::GroupProgram& program, const physical::Measure& measure,
            double density);

  // Before each scan. After an overflow it makes more room.
  Task<Done> clear(Workers& workers);
  // Adds the pairs of the rows that the measure takes, and marks those that are new with all ones.
  void add(const RowCodes& rows, BatchArray<u32>& is_new);
  // If so, some new pairs went unmarked.
  [[nodiscard]] bool has_overflowed() const { return overflowed_; }

 private:
  void add_bits(std::span<const OperandCodes* const> parts, u32 count, u32* marks);
  void add_hashed(std::span<const OperandCodes* const> parts, u32 count, u32* marks);

  const physical::GroupProgram& program_;
  const physical::Measure& measure_;
  physical::PairSet set_;
  Buffer<u64> words_;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace sluice::cpu
