#pragma once

#include "exec/operators.h"

namespace sluice::exec::device {

// The first `wanted` live rows in this order, with these columns. Throws a `Refusal` if a kernel
// cannot compute a key.
Task<Chunk> sort(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                 ColumnSet columns, Execution& execution);

}  // namespace sluice::exec::device
