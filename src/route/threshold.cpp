// The decision tree of "Mitigating Atomic Contention in Parallel Browser Environments" (ayoob.ai).
// The article names neither its six factors nor its two curves, so those are this project's.
#include <algorithm>
#include <limits>
#include <numeric>

#include "route/decision.h"

namespace sluice::route {
namespace {

using Why = Decision::Why;

// 1 for no cost, and a half for a cost as large as the scale.
double discount(double cost, double scale) { return 1 / (1 + (cost / scale)); }

Score score_of(const Situation& situation, double upload_bytes) {
  constexpr double kManyGroups = 65536;
  const Workload& work = situation.work;
  const GpuPlan& plan = situation.gpu->plans.front();
  const CpuRates& cpu = situation.rates.cpu;
  const GpuRates& gpu = situation.rates.gpu;
  const double fixed_ms = least_gpu_ms(gpu);
  // The rows of one 32-bit column that the CPU reads while a GPU does nothing at all.
  const double break_even_rows = 1e6 * fixed_ms / (4 * cpu.memory_ns);
  const double steps = work.filter.operators + work.payload.operators + work.keys + work.words;
  Score score{{work.rows / break_even_rows, 1 + (steps / std::max(work.bytes(), 1.0)),
               plan.needs_global_atomics ? 0.5 : 1, discount(work.estimate.groups - 1, kManyGroups),
               discount(upload_bytes * gpu.upload_ns / 1e6, fixed_ms),
               discount(plan.read_back_ms, fixed_ms)}};
  // The second curve meets the article's figure: 9% of peak throughput at a density of 10%.
  const double density = work.contention_density();
  score.density_factor = plan.needs_global_atomics ? discount(density, 0.01) : 1 - density;
  score.value = std::reduce(score.factors.begin(), score.factors.end(), score.density_factor,
                            std::multiplies{});
  return score;
}

}  // namespace

Decision decide_threshold(const Situation& situation, const History& history) {
  Decision decision = predict(situation, history);
  if (!situation.gpu) return decision;
  if (situation.work.contention_density() > Score::kDensityLimit) {
    decision.score = {.value = -std::numeric_limits<double>::infinity()};
    decision.why = Why::TooDense;
    return decision;
  }
  const GpuOffer& gpu = *situation.gpu;
  decision.why = Why::Score;
  if (!gpu.plans.empty()) decision.score = score_of(situation, gpu.upload_bytes);
  if (!gpu.refusals.empty()) {
    decision.why = Why::Refused;
  } else if (score_of(situation, gpu.streamed_bytes).value <= 1) {
    return decision;
  } else if (gpu.state == GpuOffer::State::Absent) {
    decision.why = Why::NoGpu;
  } else if (decision.score->value > 1) {
    decision.tier = Tier::Gpu;
  } else {
    decision.wants_warm_up = situation.kept && gpu.state != GpuOffer::State::WarmingUp;
  }
  return decision;
}

}  // namespace sluice::route
