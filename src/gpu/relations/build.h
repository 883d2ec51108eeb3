// A join's build is a histogram, and equal keys contend in the same way. So a key that is already
// there is only read, and the rows of repeated keys are sorted, never chained or counted by
// atomics.
#pragma once

#include "gpu/relations/rows.h"

namespace sluice::gpu {

// Of a program whose operands are the keys.
[[nodiscard]] bool fits_bitmap(const RowProgram& keys);

struct Indexing {
  std::vector<bool> nulls_are_equal;  // For each key.
  bool finds_rows = true;             // If not, only whether a key is there.
};

// Unless it finds no rows and fits a bitmap, the program has no filters and reads columns that have
// their own codes.
Task<std::shared_ptr<const KeyIndex>> build_index(const RowProgram& keys, Indexing wanted,
                                                  Gpu& gpu);

// What EXPLAIN says of it.
[[nodiscard]] std::string_view method_of(const KeyIndex& index);

}  // namespace sluice::gpu
