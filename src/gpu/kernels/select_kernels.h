// Rows come out by bitmask, prefix sum and scatter: no row costs a global atomic, input order is
// kept, and no workgroup waits for another.
#pragma once

#include <span>

#include "gpu/kernels/kernel_writer.h"
#include "physical/program.h"

namespace sluice::gpu {

inline constexpr u32 kMaskWords = kRowGroupRows / 32;

// A row's standing starts as its rank. Each cutoff then makes it 0 if it is below, 2^32 - 1 if it
// is above, and otherwise the next of the `later_ranks`, plus one.

// For each row group of the scan: a bit for each live row in `Scratch::Mask`, and their count in
// `Scratch::Table`. With cutoffs, only rows that stand no higher than the last are marked.
[[nodiscard]] KernelCall write_mark_kernel(const physical::SelectProgram& program,
                                           std::span<const u32> cutoffs, const Limits& limits);
// Turns those counts into offsets, and leaves the total in the header.
[[nodiscard]] KernelCall write_offsets_kernel(const physical::Scan& scan, const Limits& limits);
// Writes the numbers of marked rows to `Scratch::Output`, from the `first` of them up to `end`.
[[nodiscard]] KernelCall write_scatter_kernel(const physical::Scan& scan, u32 first, u32 end,
                                              const Limits& limits);

inline constexpr u32 kMostShares = 256;

// Splits each row group into `shares`, a power of two, and writes the least standing of each
// share's live rows to `Scratch::Table`, complemented, so that 0 means no row.
[[nodiscard]] KernelCall write_best_rank_kernel(const physical::SelectProgram& program,
                                                std::span<const u32> cutoffs, u32 shares,
                                                const Limits& limits);

// Of a u32 over a workgroup of `kLeastThreads`, which must all reach it together. A total stops at
// 2^32 - 1.
struct PrefixSum {
  std::string before;  // Over the threads before this one.
  std::string total;
};
[[nodiscard]] PrefixSum write_prefix_sum(KernelWriter& out, const std::string& own);

}  // namespace sluice::gpu
