#pragma once

#include "gpu/group_strategy.h"
#include "gpu/kernels/kernel_writer.h"
#include "gpu/shared_strategy.h"

namespace sluice::gpu {

// Scans, filters and totals into `Scratch::Table`: a record for each slot, after the header.
[[nodiscard]] KernelCall write_group_kernel(const physical::GroupProgram& program,
                                            const GroupStrategy& strategy, const Limits& limits);

// The same for several programs. The failed row is the first of any of them.
[[nodiscard]] KernelCall write_group_kernel(const SharedStrategy& shared, const Limits& limits);

// Scans again to complete each `TopWordMax` cell. `Scratch::Mask` must hold a copy of the table.
[[nodiscard]] KernelCall write_low_word_kernel(const physical::GroupProgram& program,
                                               const GroupStrategy& strategy, const Limits& limits);

// A group's standing in top-n pruning is its count, over 32 bits that break a tie. This
// writes the best of each share of the slots to `Scratch::Output`, low word first.
[[nodiscard]] KernelCall write_standings_kernel(const physical::GroupProgram& program,
                                                const GroupStrategy& strategy, u32 shares,
                                                const Limits& limits);

// Copies each record that has rows to `Scratch::Output`, after its slot number, in any order.
// With top-n pruning, it leaves out those whose standing is below the cutoff.
[[nodiscard]] KernelCall write_collect_kernel(const physical::GroupProgram& program,
                                              const GroupStrategy& strategy, u64 cutoff,
                                              const Limits& limits);

}  // namespace sluice::gpu
