#include "exec/join/maxima.h"

#include <algorithm>

namespace sluice::exec::join {

Maxima::Maxima(Buffer<u64> values) {
  levels_.push_back(std::move(values));
  while (levels_.back().size() > kBlock) {
    const std::span<const u64> below = levels_.back();
    Buffer<u64> above(ceil_div(below.size(), kBlock));
    for (size_t block = 0; block < above.size(); ++block)
      above[block] = std::ranges::max(
          below.subspan(block * kBlock, std::min(kBlock, below.size() - (block * kBlock))));
    levels_.push_back(std::move(above));
  }
}

size_t Maxima::next(size_t first, size_t end, u64 least) const {
  size_t level = 0;
  for (size_t at = first; (at << (kBlockBits * level)) < end;) {
    if (levels_[level][at] >= least) {
      if (level == 0) return at;
      --level;
      at *= kBlock;
      continue;
    }
    for (++at; at % kBlock == 0 && level + 1 < levels_.size(); ++level) at /= kBlock;
  }
  return end;
}

}  // namespace sluice::exec::join
