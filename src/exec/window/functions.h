// Each gives a column without an id, in the order of the rows.
#pragma once

#include "exec/window/frames.h"

namespace sluice::exec::window {

// From RowNumber to Ntile.
Task<ChunkColumn> compute_ranks(const WindowCall& window, Sorted sorted);
// From Lag to Last.
Task<ChunkColumn> pick_by_position(const WindowCall& window, Sorted sorted);
// min, max, arg_min and arg_max.
Task<ChunkColumn> pick_extremes(const WindowCall& window, Sorted sorted);
Task<ChunkColumn> count_in_frames(const WindowCall& window, Sorted sorted);
// sum, avg and the statistics.
Task<ChunkColumn> sum_in_frames(const WindowCall& window, Sorted sorted);
Task<ChunkColumn> compute_holistic(const WindowCall& window, Sorted sorted);

// For sum and avg. Null unless 128 bits hold every total.
Task<ColumnPtr> sum_by_prefixes(const WindowCall& window, ColumnPtr values, const Frames& frames,
                                Sorted sorted);

// Writes, for each place of a block, the place whose value it takes, or `kNoRow`.
using Picker = std::function<void(const Block&, std::span<u32> picks)>;
// For each row, the row that it picks. The column is then fetched only if it is read. Picks from
// the count of places on are kept as they are.
Task<ChunkColumn> picked_from(ColumnPtr values, Picker pick, Sorted sorted);

}  // namespace sluice::exec::window
