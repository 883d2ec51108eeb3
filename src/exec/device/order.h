// What sorts and windows share.
#pragma once

#include "exec/operators.h"
#include "gpu/relations/order.h"

namespace sluice::exec::device {

// The keys are Inputs that have their own codes.
[[nodiscard]] std::vector<physical::SortColumn> sort_columns(std::span<const SortKey> keys,
                                                             const Chunk& chunk);

// It is reported as a stage.
Task<gpu::Ordered> order_rows(const gpu::Ordering& ordering, Execution& execution);

}  // namespace sluice::exec::device
