// Sorts rows that are not encoded, as groups are. Ties go to the earlier row.
#pragma once

#include "exec/row_list.h"
#include "function/window.h"

namespace sluice::exec {

// The `wanted` rows that sort first, in no order. `values` has a column for each of the keys.
[[nodiscard]] Buffer<u32> first_rows_of(const Batch& values, std::span<const SortKey> keys,
                                        size_t wanted);

// The places of the first `wanted` rows in sorted order.
Task<Buffer<u32>> sort_list(const RowList& rows, std::span<const SortKey> keys, u64 wanted,
                            Workers& workers);

}  // namespace sluice::exec
