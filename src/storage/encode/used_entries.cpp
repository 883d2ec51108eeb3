#include "storage/encode/used_entries.h"

#include <algorithm>

#include "base/vectorised.h"

namespace sluice {

UsedEntries find_used_entries(std::span<const i32> indices, size_t entries) {
  constexpr size_t kBlock = 2048;
  // With a place before the first, for NULL.
  std::vector<u8> room(entries + 1);
  u8* const marks = room.data() + 1;
  // The first rows often use all of a small dictionary.
  size_t first_unused = 0;
  for (auto rest = indices; !rest.empty() && first_unused < entries;) {
    const auto block = rest.first(std::min(kBlock, rest.size()));
#pragma GCC unroll 8
    for (const i32 index : block) marks[index] = 1;
    while (first_unused < entries && marks[first_unused] != 0) ++first_unused;
    rest = rest.subspan(block.size());
  }
  const i32 signs = union_of(indices.size(), [](i32 index) { return index; }, indices.data());
  UsedEntries used{.has_null = signs < 0};
  for (u32 entry = 0; entry < entries; ++entry) {
    if (marks[entry] != 0) used.entries.push_back(entry);
  }
  return used;
}

}  // namespace sluice
