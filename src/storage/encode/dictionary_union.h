#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/workers.h"
#include "types/vector.h"

namespace sluice {

using SortedTexts = std::span<const std::string_view>;

struct DictionaryUnion {
  Vector dictionary;               // It owns its text.
  std::vector<Buffer<u32>> codes;  // For each entry of each part.
};

// Sampled texts cut every part at the same values. Each thread then ranks what lies between two
// cuts, which fits its cache, and the results follow one another in order.
[[nodiscard]] DictionaryUnion unite_dictionaries(std::span<const SortedTexts> parts,
                                                 Workers& workers);

}  // namespace sluice
