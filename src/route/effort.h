// The time that some work takes on the CPU's threads.
#pragma once

#include <algorithm>

#include "route/profile.h"

namespace sluice::route {

// Nanoseconds, by whether threads share them.
struct Effort {
  double shared = 0;
  double serial = 0;
  double bytes = 0;
};

[[nodiscard]] inline double milliseconds(const Effort& effort, unsigned threads,
                                         const CpuRates& rates) {
  const double speed = rates.speed_of(threads);
  const double wake_ns = threads > 1 ? 1e3 * rates.wake_us : 0;
  return (wake_ns + effort.serial +
          std::max(effort.shared / speed, effort.bytes * rates.memory_ns)) /
         1e6;
}

}  // namespace sluice::route
