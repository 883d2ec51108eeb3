// Window functions, on the CPU. The rows are sorted once for each PARTITION BY and ORDER BY, and a
// row's number in that order is its place:
//
//   Layout    where each partition starts, and each group of rows that tie
//   frames    the places that each place reads
//   ranks     arithmetic on the layout
//   picks     a value from another place: lag, nth_value, min, ...
//   sums      exact totals that slide along with the frame
//
// Results go back to the rows' own order, as more columns.
#pragma once

#include "function/window.h"
#include "storage/table.h"

namespace sluice::exec::window {

// A column for each window.
Task<std::vector<ColumnPtr>> columns_of(std::span<const WindowCall> windows, const Segment& segment,
                                        Workers& workers);

}  // namespace sluice::exec::window
