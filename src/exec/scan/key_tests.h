// A join's keys as a filter in the scan of its other side: a bitmap over that column's codes.
#pragma once

#include "exec/chunk.h"
#include "physical/program.h"

namespace sluice::exec {

// Whether the bitmap would cost less than the chunk's scan does.
[[nodiscard]] bool can_apply(const KeyTest& test, const Chunk& chunk);

// Those on its columns that are worth their cost.
void add_hints(Chunk& chunk, std::span<const KeyTest> hints);

// That a column of this type lies between the least and the greatest key. Null if that says
// nothing.
[[nodiscard]] ExprPtr range_of_keys(const KeyTest& hint, Type type);

// Whether each value of the column is among the keys, or for the other kinds is not. It is NULL for
// NULL. Nothing for a hint that would drop few rows.
Task<std::optional<physical::Leaf>> leaf_of(KeyTest test, ColumnPtr column, Workers& workers);

// Whether a row with NULL passes.
[[nodiscard]] bool passes_null(const KeyTest& test);

}  // namespace sluice::exec
