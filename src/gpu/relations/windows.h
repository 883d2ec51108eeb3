// Window functions over ordered rows. Each gives a column in the order of the rows, and the columns
// that it is given have their own codes.
#pragma once

#include "function/window.h"
#include "gpu/relations/frames.h"

namespace sluice::gpu {

// From RowNumber to Ntile, which takes a positive number of `tiles`.
Task<ColumnPtr> compute_ranks(WindowCall::Kind kind, i64 tiles, const Ordered& ordered, Gpu& gpu);

// These two give for each row the row that it picks, or `kNoEntry`. The first counts from 1.
Task<HeapArray> pick_nth(i64 number, bool from_end, const Frames& frames, const Ordered& ordered,
                         Gpu& gpu);
// The row that sorts first by the columns, and then by place. One with a NULL is no contender.
Task<HeapArray> pick_best(std::span<const physical::SortColumn> merits, const Frames& frames,
                          const Ordered& ordered, Gpu& gpu);

// Of the values that are not NULL, or without any of the rows.
Task<ColumnPtr> count_in_frames(ColumnPtr values, const Frames& frames, const Ordered& ordered,
                                Gpu& gpu);
// For sum and avg. Throws a `Refusal` if a total may be too large.
Task<ColumnPtr> sum_in_frames(const AggregateCall& call, ColumnPtr values, const Frames& frames,
                              const Ordered& ordered, Gpu& gpu);

}  // namespace sluice::gpu
