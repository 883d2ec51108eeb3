// Finds the places that each place's window function reads.
#pragma once

#include "gpu/relations/order.h"

namespace sluice::gpu {

// As a `FrameEdge`, with columns that have their own codes in place of its expressions.
struct Edge {
  std::optional<i64> steps;
  bool steps_by_rows = true;
  ColumnPtr bounds;
  physical::SortColumn key;
};

// For each place, the first of its frame and the first after it. The second may be the lesser.
using Frames = std::array<HeapArray, 2>;

// Throws a `Refusal` if no kernel can compare a bound with a key.
Task<Frames> find_frames(std::array<Edge, 2> edges, const Ordered& ordered, Gpu& gpu);

// Starts a kernel's loop over each `place` and its `row`.
[[nodiscard]] KernelWriter open_places(const Ordered& ordered, const Limits& limits);
// In that loop, they declare `first` and `end`: of the place's partition, or of its frame.
void write_partition(KernelWriter& out, const Ordered& ordered);
void write_frame(KernelWriter& out, const Frames& frames);
Task<Done> run_places(KernelWriter out, Gpu& gpu);

}  // namespace sluice::gpu
