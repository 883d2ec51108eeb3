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

  // Adds a batch's live rows.
  virtual void add(std::span<const OperandCodes> keys, const Addends& addends, u32 count) = 0;
  // Called once, after the last batch.
  virtual void seal() {}

  [[nodiscard]] virtual size_t part_count() const = 0;
  // One part of the groups of all these tables, which are of this one's kind.
  [[nodiscard]] virtual plan::Groups merge(std::span<GroupTable* const> tables,
                                           size_t part) const = 0;
};

// Key codes index an array of this many slots.
[[nodiscard]] std::unique_ptr<GroupTable> make_direct_table(const StateLayout& layout, u32 slots);
// Keys are hashed into a table that fits the cache and spills into radix partitions.
[[nodiscard]] std::unique_ptr<GroupTable> make_hash_table(const StateLayout& layout);

}  // namespace sluice::cpu
