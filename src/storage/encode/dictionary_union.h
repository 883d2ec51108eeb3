#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/workers.h"
#include "types/vector.h"

namespace sluice {

using Texts = std::span<const std::string_view>;
using SortedTexts = Texts;

struct DictionaryUnion {
  Vector dictionary;
  std::vector<Buffer<u32>> codes;  // For each entry of each part.
};

// Sampled texts cut every part at the same values. Each thread then ranks what lies between two
// cuts, which fits its cache, and the results follow one another in order. It owns its text.
[[nodiscard]] DictionaryUnion unite_dictionaries(std::span<const SortedTexts> parts,
                                                 Workers& workers);

// The same for texts in any order, and for a dictionary that is not sorted and only views them.
[[nodiscard]] DictionaryUnion unite_by_hash(std::span<const Texts> parts, Workers& workers);

}  // namespace sluice
