#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cpu/addends.h"

namespace sluice::cpu {

// One thread's groups. No other thread touches them until the scan is over, so a hot key costs no
// atomics. The tables then merge in parts, each part on one thread.
class GroupTable {
 public:
  GroupTable() = default;
  GroupTable(const GroupTable&) = delete;
  GroupTable& operator=(const GroupTable&) = delete;
  virtual ~GroupTable() = default;

  virtual void add(const RowCodes& rows) = 0;
  // Whether it sets rows aside, as codes. It must then be sealed after the last batch.
  [[nodiscard]] virtual bool keeps_rows() const = 0;
  virtual void seal() {}
  // The groups of all these tables, which are of this one's kind and must outlive the parts.
  [[nodiscard]] virtual physical::GroupParts merge(std::vector<GroupTable*> tables) const = 0;
};

// Key codes index an array of this many slots.
[[nodiscard]] std::unique_ptr<GroupTable> make_direct_table(const StateLayout& layout, u32 slots);
// Frequent keys are totalled in a small hash table, and other rows go to radix partitions.
[[nodiscard]] std::unique_ptr<GroupTable> make_partitioned_table(const StateLayout& layout);

// Gives the groups of an array of states, whose first is that of `first_slot`.
void emit_slots(const StateLayout& layout, std::span<const u64> states, u32 first_slot,
                const physical::GroupParts::Emit& emit);

}  // namespace sluice::cpu
