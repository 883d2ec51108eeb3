// Which operators can run on shares of their rows apart, and which share a row belongs to. A spill
// and a cluster's shuffle both go by this.
#pragma once

#include "exec/chunk.h"

namespace sluice::exec::spill {

// For each input of a join, a grouping or a window, its keys. Empty if the node has none.
[[nodiscard]] std::vector<std::vector<ExprPtr>> partition_keys(const logical::Node& node);

// Whether the node is an IN or a NOT IN whose result, without a match, turns on any row of its
// right side: on whether there is one, and whether one is NULL.
[[nodiscard]] bool needs_witnesses(const logical::Node& node);

// The rows of each partition, ascending. The chunk has no filters. Another `salt` gives a division
// that has nothing to do with this one.
Task<std::vector<RowNumbers>> partition_rows(const Chunk& chunk, std::vector<ExprPtr> keys,
                                             u32 partitions, u32 salt, Workers& workers);

}  // namespace sluice::exec::spill
