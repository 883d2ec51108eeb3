// Each gives a value for each place.
#pragma once

#include "engine/window/layout.h"

namespace sluice::engine::window {

Task<Buffer<Places>> find_frames(const sql::Window& window, Sorted sorted);

// From RowNumber to Ntile.
Task<Vector> compute_ranks(const sql::Window& window, Sorted sorted);
// From Lag to Last.
Task<Vector> pick_by_position(const sql::Window& window, Sorted sorted);
// min, max, arg_min and arg_max.
Task<Vector> pick_extremes(const sql::Window& window, Sorted sorted);
Task<Vector> count_in_frames(const sql::Window& window, Sorted sorted);
// sum, avg and the statistics.
Task<Vector> sum_in_frames(const sql::Window& window, Sorted sorted);

}  // namespace sluice::engine::window
