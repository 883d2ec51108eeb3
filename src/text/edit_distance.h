#pragma once

#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::text {

// Levenshtein's distance from one text to others. Like DuckDB's, it counts bytes.
class EditDistance {
 public:
  explicit EditDistance(std::string_view target);

  [[nodiscard]] size_t to(std::string_view text);
  [[nodiscard]] bool is_within(u64 most, std::string_view text);

 private:
  // Which cells of 64 rows of the table are one more, and one less, than the cell above.
  struct Steps {
    u64 up;
    u64 down;
  };

  size_t size_;
  std::vector<u64> places_;  // For each byte value, a bit for each place in the target that has it.
  std::vector<Steps> column_;
};

}  // namespace sluice::text
