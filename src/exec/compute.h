// Expressions of a chunk that has no filters, as columns. Each throws for the first row that fails.
#pragma once

#include "exec/chunk.h"

namespace sluice::exec {

// With the row's own entry for each row, of which there is at least one.
Task<ColumnPtr> compute(const Chunk& chunk, ExprPtr expr, Workers& workers,
                        TextOrder order = TextOrder::Sorted);

// For the least or greatest text in each group of these keys. Most rows that cannot hold it are
// NULL, so that few texts are sorted.
Task<ColumnPtr> compute_contenders(const Chunk& chunk, ExprPtr text, bool wants_least,
                                   std::vector<ColumnPtr> keys, Workers& workers);

// Adds columns. One that is an Input copies nothing, and then the chunk may have filters.
Task<Done> project(Chunk& chunk, std::span<const logical::Computed> columns, Workers& workers);

// A row's slot is its keys' codes in mixed radix. Their count stops at one more than `most`, which
// is below 2^31.
[[nodiscard]] u64 count_slots(std::span<const ColumnPtr> keys, u64 most);
[[nodiscard]] Buffer<u32> key_slots(std::span<const ColumnPtr> keys, u32 first, size_t count);

}  // namespace sluice::exec
