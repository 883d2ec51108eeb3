#pragma once

#include <algorithm>

#include "base/integers.h"

namespace sluice::gpu {

// How many row groups a kernel takes in one submission. A system resets a device that is busy for
// two seconds, and devices differ a thousandfold, so this starts small and follows the clock.
class Pace {
 public:
  [[nodiscard]] u32 row_groups() const { return row_groups_; }

  void record(u32 row_groups, double elapsed_ms) {
    // Far enough below the watchdog for a moved literal to make each row fifty times dearer.
    constexpr double kAimMs = 20;
    constexpr double kFewest = 16;
    constexpr double kMost = 1 << 16;
    const double fitting = row_groups * kAimMs / std::max(elapsed_ms, 1e-3);
    row_groups_ =
        static_cast<u32>(std::clamp(fitting, kFewest, std::min(16.0 * row_groups_, kMost)));
  }

 private:
  u32 row_groups_ = 64;
};

}  // namespace sluice::gpu
