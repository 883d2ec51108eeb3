// Finds keys in an index, inside any kernel.
#pragma once

#include "gpu/kernels/scan_loop.h"
#include "gpu/relations/columns.h"

namespace sluice::gpu {

// Whether a kernel can take codes of the first to the second's with no table.
[[nodiscard]] bool translates(const Encoding& from, const Encoding& to);

// A row's keys as the index has them. They mean nothing unless `exists` holds.
struct IndexKey {
  std::vector<Code> codes;
  std::string exists = "true";
};

void add_key(KernelWriter& out, const KeyIndex& index, const ProbeKey& key, const Code& code,
             IndexKey& to);

// Its bit, or its first slot.
[[nodiscard]] std::string write_slot(KernelWriter& out, const KeyIndex& index, const IndexKey& key);
[[nodiscard]] std::string write_has_key(KernelWriter& out, const KeyIndex& index,
                                        const IndexKey& key, const std::string& row);
// For a bitmap. It reads neither ranks nor rows.
[[nodiscard]] std::string write_has_bit(KernelWriter& out, const KeyIndex& index,
                                        const IndexKey& key);
// Both give `kNoEntry` for a key that is not there, and need an index that finds rows.
[[nodiscard]] std::string write_number(KernelWriter& out, const KeyIndex& index,
                                       const IndexKey& key);
[[nodiscard]] std::string write_entry(KernelWriter& out, const KeyIndex& index,
                                      const IndexKey& key);

// The code at an entry of an array.
[[nodiscard]] Code load_code(KernelWriter& out, const HeapArray& codes, bool is_wide,
                             const std::string& entry);

}  // namespace sluice::gpu
