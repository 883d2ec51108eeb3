#pragma once

#include "gpu/gpu.h"
#include "gpu/relations/columns.h"

namespace sluice::gpu {

// A row of each side of a join, or `kNoEntry`.
struct Pairs {
  std::array<HeapArray, 2> rows;
  u32 count = 0;
};

// For probe rows that have these entries. Threads divide the pairs and not the rows, so they share
// a hot key. Throws a `Refusal` if there are too many.
Task<Pairs> list_pairs(const KeyIndex& index, HeapArray entries, u32 rows, Gpu& gpu);

// For each of a side's rows, whether it is in a pair.
Task<HeapArray> flag_rows(const Pairs& pairs, size_t side, u32 rows, Gpu& gpu);

// Any of them may have null for a side, which then has no entries.
Task<Pairs> concatenate(std::vector<Pairs> parts, Gpu& gpu);

}  // namespace sluice::gpu
