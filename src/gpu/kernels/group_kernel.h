#pragma once

#include "gpu/group_strategy.h"
#include "gpu/kernels/kernel_writer.h"

namespace sluice::gpu {

// Scans, filters and totals into `Scratch::Table`: a record for each slot, after the header.
[[nodiscard]] KernelCall write_group_kernel(const plan::GroupProgram& program,
                                            const GroupStrategy& strategy, const Limits& limits);

// Scans again to complete each `TopWordMax` cell. `Scratch::Mask` must hold a copy of the table.
[[nodiscard]] KernelCall write_low_word_kernel(const plan::GroupProgram& program,
                                               const GroupStrategy& strategy, const Limits& limits);

// Copies each record that has rows to `Scratch::Output`, after its slot number, in any order.
[[nodiscard]] KernelCall write_collect_kernel(const GroupStrategy& strategy, const Limits& limits);

}  // namespace sluice::gpu
