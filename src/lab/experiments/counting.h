// Counting the rows that match a filter.
#pragma once

#include "lab/experiments/experiment.h"

namespace sluice::lab {

enum class Counter : u8 { NoAtomics, Global, Computed, Workgroup, Reduction, ThreadLocal };

[[nodiscard]] std::string_view name_of(Counter counter);
// Its parameters are the counter, the rows, the bound and 0.
[[nodiscard]] gpu::KernelSource counting_kernel();
[[nodiscard]] Trial counting_trial(const Bench& bench, Counter counter, u32 per_mille);

}  // namespace sluice::lab
