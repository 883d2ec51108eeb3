#pragma once

#include "gpu/relations/order.h"

namespace sluice::gpu {

// For each row, whether it may come first in its partition, found without a sort. Null unless the
// partitions' codes index an array that is short beside the rows.
Task<HeapArray> flag_first_rows(const Ordering& ordering, Gpu& gpu);

}  // namespace sluice::gpu
