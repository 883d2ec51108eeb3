// A join's keys on the device: the index of one side's, and the other side's probes of it.
#pragma once

#include "exec/operators.h"
#include "gpu/relations/columns.h"

namespace sluice::exec::device {

using IndexPtr = std::shared_ptr<const gpu::KeyIndex>;

// Equal keys then have equal codes.
[[nodiscard]] ExprPtr comparable(const ExprPtr& key, const Chunk& chunk);

// The keys are expressions over the chunk. One that finds rows needs Inputs that have their own
// codes, and no filters.
Task<IndexPtr> index_of(const Chunk& chunk, std::vector<ExprPtr> keys,
                        std::vector<bool> nulls_are_equal, bool finds_rows, Execution& execution);

// The column has no row numbers. Nothing if no kernel can compare it with that key of the index.
Task<std::optional<gpu::ProbeKey>> probe_key(ChunkColumn column, const gpu::KeyIndex::Key& key,
                                             Workers& workers);

// A test of whether the index, which has one key, holds the column's value.
Task<std::optional<physical::Leaf>> leaf_of_hint(IndexPtr index, ChunkColumn column, u32 rows,
                                                 Workers& workers);

}  // namespace sluice::exec::device
