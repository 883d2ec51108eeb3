// Measures of how alike two texts' bytes are.
#pragma once

#include <string_view>

#include "base/buffer.h"
#include "base/integers.h"

namespace sluice::text {

// The bytes that are in both, as a share of those in either. One text is not empty.
[[nodiscard]] double jaccard(std::string_view a, std::string_view b);

// Keeps its working memory from one pair to the next.
class Similarity {
 public:
  // Insertions, deletions, changes and swaps of neighbours, by Lowrance and Wagner's recurrence.
  [[nodiscard]] size_t damerau_levenshtein(std::string_view a, std::string_view b);
  // From 0 to 1, and 0 if either is empty.
  [[nodiscard]] double jaro(std::string_view a, std::string_view b);
  [[nodiscard]] double jaro_winkler(std::string_view a, std::string_view b);

 private:
  Buffer<u32> distances_;
  Buffer<u64> places_;  // For each byte, the bits of the places that have it. All 0 between calls.
  Buffer<u64> taken_;
  Buffer<char> matched_;
};

}  // namespace sluice::text
