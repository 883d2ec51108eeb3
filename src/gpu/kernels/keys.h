// A row's group in kernels, and its place in the global table.
#pragma once

#include "gpu/group_strategy.h"
#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {

// A slot number or, when hashed, the packed key.
using Key = std::vector<std::string>;

struct RowKey {
  Key key;
  std::vector<Code> codes;
  std::string error = "false";
  std::string in_partition = "true";  // Whether this scan is the one that takes the key.
};

[[nodiscard]] RowKey write_row_key(KernelWriter& out, ScanWriter& scan,
                                   const physical::GroupProgram& program,
                                   const GroupStrategy& strategy);

// The two ways to make a key of codes.
[[nodiscard]] Key slot_of(KernelWriter& out, std::span<const physical::Operand> keys,
                          std::span<const Code> codes);
[[nodiscard]] Key pack(KernelWriter& out, const physical::KeyPacking& packing,
                       std::span<const Code> codes);

[[nodiscard]] std::string same_key(const Key& a, const Key& b);
[[nodiscard]] std::string hash_of(const Key& key);

// The record of a slot, in an array that is laid out as the global table.
[[nodiscard]] Place global_place(std::string array, const GroupStrategy& strategy,
                                 std::string slot);

// Opens a loop over the slots that a hashed key may have, for as long as `searching` holds.
// Returns the slot's variable, which outlives the loop.
[[nodiscard]] std::string open_probe_loop(KernelWriter& out, const GroupStrategy& strategy,
                                          const Key& key, const std::string& searching);

}  // namespace sluice::gpu
