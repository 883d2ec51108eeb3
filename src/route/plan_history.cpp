#include "route/plan_history.h"

#include <algorithm>

namespace sluice::route {

double predict_on_gpu(const PlanWork& work, const GpuRates& rates) {
  constexpr double kRoundTripsEach = 12;
  const double ns = (work.bytes * rates.read_ns) + (work.rows * rates.global_atomic_ns);
  return (work.operators * kRoundTripsEach * rates.round_trip_us / 1e3) + (ns / 1e6);
}

bool PlanHistory::prefers_gpu(u64 shape, double predicted_gpu_ms) const {
  // So another trial of the loser costs a few percent of the time at most.
  constexpr double kPatience = 40;
  const auto known = shapes_.find(shape);
  if (known == shapes_.end()) return false;
  const auto& [host, gpu] = known->second;
  const double host_ms = host.ms.value_or(0);
  if (gpu.runs < kTrialRuns) return predicted_gpu_ms < host_ms;
  const double gpu_ms = gpu.ms.value_or(0);
  if (gpu_ms >= host_ms) return gpu.rival_ms > kPatience * gpu_ms && predicted_gpu_ms < host_ms;
  return host_ms > 2 * gpu_ms || host.rival_ms <= kPatience * host_ms;
}

void PlanHistory::observe(u64 shape, bool on_gpu, double ms) {
  constexpr size_t kMostShapes = 4096;
  if (shapes_.size() == kMostShapes && !shapes_.contains(shape)) shapes_.clear();
  std::array<Way, 2>& ways = shapes_[shape];
  Way& own = ways[on_gpu ? 1 : 0];
  // One slow run proves less than one fast run does.
  own = {own.ms ? std::min(ms, (*own.ms + ms) / 2) : ms, own.runs + 1};
  ways[on_gpu ? 0 : 1].rival_ms += ms;
}

void PlanHistory::observe_unsuited(u64 shape, double host_ms) {
  shapes_[shape][1] = {4 * host_ms, kTrialRuns};
}

}  // namespace sluice::route
