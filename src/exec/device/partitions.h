#pragma once

#include <array>

#include "exec/operators.h"
#include "logical/columns.h"

namespace sluice::exec::device {

// A filter for each side of a join. Rows of equal keys pass those of the same partition.
using Partition = std::array<ExprPtr, 2>;

// Ranges of the key that each hold at most so many of the build side's live rows, unless one value
// has more. None if all of them are that few, or if the key is computed.
Task<std::vector<Partition>> partition_by_key(const Chunk& build, const logical::Comparison& key,
                                              u64 most_rows, Execution& execution);

}  // namespace sluice::exec::device
