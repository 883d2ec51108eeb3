#pragma once

#include "base/workers.h"
#include "types/vector.h"

namespace sluice::exec {

// The values of the batches' only column in SQL's order, and then one NULL if they have any.
// Sorting is most of the work of a long IN list, and here it is shared out and can be suspended.
Task<Vector> sorted_list(Type type, std::span<const Batch> batches, Workers& workers);

}  // namespace sluice::exec
