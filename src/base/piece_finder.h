#pragma once

#include <span>
#include <vector>

#include "base/integers.h"

namespace sluice {

// Tells which piece of a number line each number lies in. A table by the high bits leaves few edges
// to compare with: one, if they are evenly spread. If they are not, as those of floats seldom are,
// the line is first cut into regions, each with as many cells as its edges need.
class PieceFinder {
 public:
  // Each piece's first number, ascending from 0. There are up to 65,536.
  explicit PieceFinder(std::span<const u64> edges);

  void find(std::span<const u32> numbers, u32* pieces) const;
  void find(std::span<const u64> numbers, u32* pieces) const;

 private:
  struct Region {
    u32 first_cell;
    u32 shift;
  };

  // Cells of 2^shift numbers from `low_ + start` on. `piece` moves from the first's to the next.
  void add_cells(u64 start, size_t count, int shift, size_t& piece);
  void divide_by_regions();
  template <typename Number>
  void find_each(std::span<const Number> numbers, u32* pieces) const;

  std::vector<u64> lasts_;  // Of each piece, and then padding that no number is above.
  u64 low_ = 0;             // Where the first cell would start, were it as wide as the others.
  u64 span_ = 0;
  int shift_ = 0;  // To a region, or to a cell if there are none.
  std::vector<Region> regions_;
  std::vector<u16> first_pieces_;  // Of each cell.
  u32 reach_ = 1;                  // A power of two above the edges in any one cell.
};

}  // namespace sluice
