// Adds in workgroup memory and nothing else, by which threads share a word or a bank.
#pragma once

#include "lab/experiments/experiment.h"

namespace sluice::lab {

// A thread's word is the sum of these three. Warps and banks are taken to number 32.
struct Placement {
  u32 per_lane = 0;
  u32 per_warp = 0;
  u32 random_bits = 0;  // A mask over the thread's word of the column.
};

inline constexpr Placement kScattered{.random_bits = 1023};

enum class Increment : u8 { One, Other, MatchedOne, MatchedOther };

[[nodiscard]] Trial locality_trial(const Bench& bench, Increment increment, Placement placement);

}  // namespace sluice::lab
