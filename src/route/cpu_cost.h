#pragma once

#include <string_view>

#include "route/profile.h"
#include "route/workload.h"

namespace sluice::route {

// How the CPU would run a program on some threads.
struct CpuPlan {
  std::string_view strategy;
  unsigned threads = 1;  // Those that would have work.
  double ms = 0;
};

[[nodiscard]] CpuPlan plan_cpu(const physical::GroupProgram& program, const Workload& work,
                               unsigned threads, const CpuRates& rates);
[[nodiscard]] CpuPlan plan_cpu(const physical::SelectProgram& program, const Workload& work,
                               unsigned threads, const CpuRates& rates);

}  // namespace sluice::route
