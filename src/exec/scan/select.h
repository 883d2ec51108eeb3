// Applies a chunk's filters. Under plain EXPLAIN these route their program and give no rows.
#pragma once

#include "exec/operators.h"

namespace sluice::exec {

// Ascending. Without an order they are the first `wanted` live rows, and with one any that hold
// those which sort first. Nothing if that is every row.
Task<std::optional<Buffer<u32>>> find_rows(const Chunk& chunk, std::span<const SortKey> order,
                                           std::optional<u64> wanted, Execution& execution);

// Those rows, with these columns. A scan that leads straight here is routed even without a filter.
Task<Chunk> select(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                   const ColumnSet& columns, Execution& execution);

// Every live row. Without a filter there is nothing to route.
Task<Chunk> live_rows(Chunk chunk, const ColumnSet& columns, Execution& execution);

// For EXPLAIN ANALYZE, off the query's clock.
Task<u64> count_live_rows(const Chunk& chunk, Execution& execution);

}  // namespace sluice::exec
