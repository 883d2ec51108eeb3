#include <algorithm>

#include "route/decision.h"

namespace sluice::route {
namespace {

using State = GpuOffer::State;
using Why = Decision::Why;

// Starting a driver takes about a second, and may find nothing. That must stay a small part of a
// query that waits for it.
constexpr double kOpenMs = 5000;
// A profile can be wrong by this factor, so a candidate that is within it gets a trial.
constexpr double kClose = 2.5;
// Times within this factor are a tie. A cold GPU must win by more.
constexpr double kMargin = 1.1;
// What starting threads or touching memory may add to a first run.
constexpr double kFirstRunMs = 5;

Prediction predict_gpu(const Situation& situation, double upload_bytes, const History& history) {
  const Way way = upload_bytes > 0 ? Way::GpuWithUpload : Way::Gpu;
  const double upload_ms = upload_bytes * situation.rates.gpu.upload_ns / 1e6;
  return {way, situation.gpu->plans.front().ms + upload_ms,
          history.find(situation.work.shape, way)};
}

// A GPU that was slow may only have been busy, so its profile still counts. The CPU's tiers are
// wrong together, and one tier's profile says nothing against the other's observed time.
bool may_win(const Prediction& rival, double best_ms) {
  const double hope_ms = rival.way < Way::Gpu ? rival.ms() : std::min(rival.profile_ms, rival.ms());
  return hope_ms < kClose * best_ms;
}

bool deserves_trial(const Prediction& rival, double best_ms) {
  const u32 runs = rival.record.runs;
  if (runs == 0 || History::is_outdated(rival.record, rival.ms())) return may_win(rival, best_ms);
  // The longer the runs, the less noise there is to blame for a loss.
  const double noise_ms = runs == 1 ? kFirstRunMs : std::min((kClose - 1) * best_ms, kFirstRunMs);
  return runs < History::kTrialRuns && rival.ms() < (kMargin * best_ms) + noise_ms;
}

void try_a_rival(Decision& decision, bool gpu_is_warm) {
  const Prediction& best = *decision.of(decision.tier);
  if (best.record.runs < History::kTrialRuns) return;
  for (const Tier tier : {Tier::Gpu, Tier::Pool, Tier::CallingThread}) {
    const std::optional<Prediction>& rival = decision.of(tier);
    if (tier == decision.tier || !rival || (tier == Tier::Gpu && !gpu_is_warm)) continue;
    if (!deserves_trial(*rival, best.ms())) continue;
    decision.tier = tier;
    decision.why = Why::Trial;
    return;
  }
}

void weigh_gpu(Decision& decision, const Situation& situation, const History& history) {
  const GpuOffer& gpu = *situation.gpu;
  if (!gpu.refusals.empty()) {
    decision.why = Why::Refused;
    return;
  }
  const double cpu_ms = decision.of(decision.tier)->ms();
  const Prediction warm = predict_gpu(situation, gpu.streamed_bytes, history);
  if (gpu.state == State::Absent) {
    if (warm.ms() < cpu_ms) decision.why = Why::NoGpu;
    return;
  }
  const double margin = gpu.is_warm() ? 1 : kMargin;
  if (gpu.state != State::WarmingUp && margin * decision.of(Tier::Gpu)->ms() < cpu_ms) {
    decision.tier = Tier::Gpu;
  } else if (!gpu.is_warm()) {
    if (warm.ms() < cpu_ms) decision.why = Why::Cold;
    decision.wants_warm_up = situation.kept && gpu.state != State::WarmingUp &&
                             (warm.ms() < cpu_ms || deserves_trial(warm, cpu_ms));
  }
}

}  // namespace

Decision predict(const Situation& situation, const History& history) {
  const auto on_cpu = [&](Way way, const CpuPlan& plan) {
    return Prediction{way, plan.ms, history.find(situation.work.shape, way)};
  };
  Decision decision;
  auto& [calling_thread, pool, gpu] = decision.predictions;
  calling_thread = on_cpu(Way::CallingThread, situation.calling_thread);
  if (situation.pool.threads > 1) pool = on_cpu(Way::Pool, situation.pool);
  // A long scan that the profile underrates for the pool is underrated for one thread too.
  if (pool && pool->ms() > kFirstRunMs / 2 && calling_thread->record.runs == 0) {
    double& correction = calling_thread->record.correction;
    correction = std::max(correction, pool->record.correction);
  }
  if (pool && pool->ms() < calling_thread->ms()) decision.tier = Tier::Pool;
  if (!situation.gpu || !situation.gpu->refusals.empty()) return decision;

  const GpuOffer& offer = *situation.gpu;
  gpu = predict_gpu(situation, offer.upload_bytes, history);
  gpu->setup_ms =
      (offer.state == State::Unopened ? kOpenMs : 0) + offer.kernel_ms(situation.rates.gpu);
  return decision;
}

bool is_worth_asking_a_gpu(const Situation& situation, const History& history) {
  const Decision cpu = predict(situation, history);
  return cpu.of(cpu.tier)->ms() > 1.5 * least_gpu_ms(situation.rates.gpu);
}

Decision decide_calibrated(const Situation& situation, const History& history) {
  Decision decision = predict(situation, history);
  if (situation.gpu) weigh_gpu(decision, situation, history);
  try_a_rival(decision, situation.gpu && situation.gpu->is_warm());
  return decision;
}

}  // namespace sluice::route
