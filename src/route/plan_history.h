#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "route/profile.h"

namespace sluice::route {

// A whole plan, as it would run with its relations on a GPU.
struct PlanWork {
  u64 shape = 0;      // The same for queries that differ only in their literals.
  u32 operators = 0;  // Those that end a pipeline.
  double bytes = 0;   // That its scans read.
  double rows = 0;
};

[[nodiscard]] double predict_on_gpu(const PlanWork& work, const GpuRates& rates);

// How long each shape of plan has taken, with its relations on the host and on the device. A shape
// starts on the host, whose time is then known and need not be predicted.
class PlanHistory {
 public:
  [[nodiscard]] bool knows(u64 shape) const { return shapes_.contains(shape); }
  [[nodiscard]] bool prefers_gpu(u64 shape, double predicted_gpu_ms) const;
  void observe(u64 shape, bool on_gpu, double ms);
  // After a run on the host, of a plan that the device refuses or would be slow at.
  void observe_unsuited(u64 shape, double host_ms);

 private:
  // A first run may pay for growing the device's memory.
  static constexpr u32 kTrialRuns = 2;

  struct Way {
    std::optional<double> ms;
    u32 runs = 0;
    double rival_ms = 0;  // Spent the other way since its last run.
  };

  std::unordered_map<u64, std::array<Way, 2>> shapes_;
};

}  // namespace sluice::route
