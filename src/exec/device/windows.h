#pragma once

#include "exec/operators.h"

namespace sluice::exec::device {

// All but statistics, IGNORE NULLS, and amounts that differ from row to row.
[[nodiscard]] bool can_compute(const logical::Window& node);

// The live rows, with the columns that the node's reader needs. Throws a `Refusal` if no kernel can
// compute a part.
Task<Chunk> with_windows(Chunk chunk, const logical::Node& node, Execution& execution);

}  // namespace sluice::exec::device
