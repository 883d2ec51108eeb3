// Window functions, on the CPU. The rows are sorted once for each PARTITION BY and ORDER BY, and a
// row's number in that order is its place:
//
//   Layout    where each partition starts, and each group of rows that tie
//   frames    the places that each place reads
//   ranks     arithmetic on the layout
//   picks     the row of another place: lag, nth_value, min, ...
//   sums      exact totals, as differences of prefixes or sliding along with the frame
//   holistic  what needs all of a frame's values: quantiles, mode, string_agg, ...
//
// Threads divide the places and not the partitions, so one large partition costs no more than many
// small ones. Results go back to the rows' own order, as more columns.
#pragma once

#include "exec/chunk.h"

namespace sluice::exec::window {

// A column for each window, over a chunk that has rows and no filters.
Task<std::vector<ChunkColumn>> columns_of(std::span<const logical::Windowed> windows,
                                          const Chunk& chunk, Workers& workers);

}  // namespace sluice::exec::window
