#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "gpu/group_strategy.h"
#include "route/profile.h"
#include "route/workload.h"

namespace sluice::route {

// One way for a GPU to run a program.
struct GpuPlan {
  std::string_view strategy;
  std::shared_ptr<const gpu::GroupStrategy> grouping;  // Null for rows out.
  bool needs_global_atomics = false;  // For each row, rather than once for a workgroup.
  bool contends = false;              // If so, the contention guard vetoes it.
  double read_back_ms = 0;
  double ms = 0;  // With its columns resident and its kernels compiled.
};

// The fastest that does not contend comes first. Throws a `Refusal` if the device has none.
[[nodiscard]] std::vector<GpuPlan> plan_gpu(const physical::GroupProgram& program,
                                            const Workload& work, const gpu::Limits& limits,
                                            const Rates& rates);
[[nodiscard]] std::vector<GpuPlan> plan_gpu(const physical::SelectProgram& program,
                                            const Workload& work, const gpu::Limits& limits,
                                            const Rates& rates);

// No program takes less.
[[nodiscard]] double least_gpu_ms(const GpuRates& rates);

}  // namespace sluice::route
