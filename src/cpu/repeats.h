// Rows of one key would each wait for the store of the one before, and crowd one partition. These
// find such rows in a batch of slots, so that they can be totalled apart.
#pragma once

#include <functional>

#include "cpu/addends.h"

namespace sluice::cpu {

class Repeats {
 public:
  // Takes the totals of some rows of a slot.
  using Take = std::function<void(u32 slot, const u64* state)>;

  explicit Repeats(const StateLayout& layout);

  // How many runs the batch has, or 0 unless they are at least `length` long on the whole.
  [[nodiscard]] u32 find_runs(const u32* slots, u32 count, u32 length);
  void total_runs(const u32* slots, u32 runs, const Addends& addends, const Take& take);

  // A slot that probably has much of the batch.
  [[nodiscard]] static std::optional<u32> hot_slot(const u32* slots, u32 count);
  // Totals its rows and lists the others, returning how many those are.
  u32 total_hot_rows(const u32* slots, u32 count, u32 hot, const Addends& addends, const Take& take,
                     u32* others);

 private:
  const StateLayout& layout_;
  // Copies for the hot rows, then as many for the others, which nothing reads.
  std::vector<u64> states_;
  BatchArray<u32> copy_offsets_{};
  BatchArray<u32> scratch_{};
};

}  // namespace sluice::cpu
