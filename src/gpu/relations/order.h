// Orders rows by any keys: a stable sort for each word of them, from the last. A row's number in
// that order is its place.
#pragma once

#include "gpu/gpu.h"
#include "gpu/kernels/scan_loop.h"
#include "physical/sort_words.h"

namespace sluice::gpu {

// Neighbouring places that belong together.
struct Runs {
  HeapArray before;  // For each place and the end, how many runs start before it.
  HeapArray starts;  // Of each run, and then the count of places.

  // For kernels. They give the run that a place is in, and where a run starts.
  [[nodiscard]] std::string write_run(KernelWriter& out, const std::string& place) const {
    return out.let("u32", out.load(before, place + " + 1u") + " - 1u");
  }
  [[nodiscard]] std::string write_start(KernelWriter& out, const std::string& run) const {
    return out.load(starts, run);
  }
};

struct Ordering {
  std::vector<physical::SortColumn> columns;  // Each has its own codes.
  u32 rows = 0;                               // At least one.
  // So many of the first columns make a partition. Without a number, none is wanted.
  std::optional<size_t> partitioning;
  bool with_peers = false;
};

struct Ordered {
  HeapArray rows;  // At each place.
  u32 count = 0;
  Runs partitions;
  Runs peers;  // They tie in every column. Where that was not asked for, they are the partitions.
};

Task<Ordered> order_rows(const Ordering& ordering, Gpu& gpu);

// For kernels. They give a row's code in a column that has its own, and its word as a w64.

[[nodiscard]] Code write_own_code(KernelWriter& out, const Column& column, const std::string& row);
[[nodiscard]] std::string write_sort_word(KernelWriter& out, const physical::SortWord& word,
                                          const std::string& row);

}  // namespace sluice::gpu
