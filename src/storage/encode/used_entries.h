// Rows that are indices into a dictionary.
#pragma once

#include <span>
#include <vector>

#include "base/integers.h"

namespace sluice {

struct UsedEntries {
  std::vector<u32> entries;  // Ascending.
  bool has_null = false;
};

// Each index is below `entries`, or -1 for NULL.
[[nodiscard]] UsedEntries find_used_entries(std::span<const i32> indices, size_t entries);

// Sets `out[i] = table[indices[i]]`.
template <typename T>
void look_up(std::span<const i32> indices, const T* __restrict table, T* __restrict out) {
#pragma GCC unroll 8
  for (size_t row = 0; row < indices.size(); ++row) out[row] = table[indices[row]];
}

}  // namespace sluice
