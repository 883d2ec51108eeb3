// Adding a row to a state takes a step for each word, and exact products have many. With few groups
// it is quicker to set each group's rows aside, and total them together in SIMD.
#pragma once

#include "cpu/addends.h"

namespace sluice::cpu {

class GroupBuffers {
 public:
  [[nodiscard]] static bool pays(const StateLayout& layout, u32 slots);

  // Each slot's state is `stride` words after the last.
  GroupBuffers(const StateLayout& layout, u32 slots, u64* states, size_t stride);

  void add(const RowCodes& rows, const u32* slots);
  void flush_all();

 private:
  // Calls `body(items, own)` for each array of the rows that totals are made from, with its
  // buffers.
  template <typename Rows, typename Body>
  void for_arrays(Rows& rows, Body body);
  void flush(u32 slot);

  const StateLayout& layout_;
  u64* states_;
  size_t stride_;
  Addends addends_;
  RowCodes rows_;
  std::vector<u32> next_;             // Each slot's place in each buffer.
  std::vector<Buffer<u64>> buffers_;  // By array, and then slot.
  BatchArray<u32> places_{};
};

}  // namespace sluice::cpu
