// Each gives a value for each place.
#pragma once

#include "exec/window/layout.h"

namespace sluice::exec::window {

Task<Buffer<Places>> find_frames(const WindowCall& window, Sorted sorted);

// From RowNumber to Ntile.
Task<Vector> compute_ranks(const WindowCall& window, Sorted sorted);
// From Lag to Last.
Task<Vector> pick_by_position(const WindowCall& window, Sorted sorted);
// min, max, arg_min and arg_max.
Task<Vector> pick_extremes(const WindowCall& window, Sorted sorted);
Task<Vector> count_in_frames(const WindowCall& window, Sorted sorted);
// sum, avg and the statistics.
Task<Vector> sum_in_frames(const WindowCall& window, Sorted sorted);

}  // namespace sluice::exec::window
