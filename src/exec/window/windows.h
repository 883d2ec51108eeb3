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

#include "sql/query.h"

namespace sluice::exec::window {

// The same rows, with a column for each window before their own.
Task<std::vector<Segment>> add_columns(std::span<const WindowCall> windows,
                                       std::vector<Segment> segments, Workers& workers);

}  // namespace sluice::exec::window
