#pragma once

#include <span>
#include <vector>

#include "base/integers.h"

namespace sluice {

// Tells which piece of a number line each number lies in. A table by the high bits leaves few edges
// to compare with: one, if they are evenly spread.
class PieceFinder {
 public:
  // Each piece's first number, ascending from 0. There are up to 65,536.
  explicit PieceFinder(std::span<const u64> edges);

  void find(std::span<const u32> numbers, u32* pieces) const;
  void find(std::span<const u64> numbers, u32* pieces) const;

 private:
  template <typename Number>
  void find_each(std::span<const Number> numbers, u32* pieces) const;

  std::vector<u64> lasts_;  // Of each piece, and then padding that no number is above.
  u64 low_ = 0;             // Where the first cell would start, were it as wide as the others.
  int shift_ = 0;
  std::vector<u16> first_pieces_;  // Of each cell.
  u32 reach_ = 0;                  // A power of two above the edges in any one cell.
};

}  // namespace sluice
