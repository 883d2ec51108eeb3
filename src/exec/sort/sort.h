#pragma once

#include <span>

#include "base/workers.h"
#include "function/window.h"

namespace sluice::exec {

// The places of the first `wanted` rows in sorted order. Ties go to the earlier row.
// `values` has a column for each of the keys.
Task<Buffer<u32>> sort_rows(Batch values, std::span<const SortKey> keys, u64 wanted,
                            Workers& workers);

}  // namespace sluice::exec
