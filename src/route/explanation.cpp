#include "route/explanation.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace sluice::route {
namespace {

using physical::Guard;
using State = GpuOffer::State;
using Why = Decision::Why;

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string milliseconds(double ms) {
  return ms >= 100 ? fmt::format("{:.0f} ms", ms) : fmt::format("{:.3g} ms", ms);
}

class Explainer {
 public:
  Explainer(const Situation& situation, const Decision& decision, const Schema& columns,
            std::string_view gpu_name)
      : situation_(situation), decision_(decision), columns_(columns), gpu_name_(gpu_name) {}

  [[nodiscard]] std::string choice() const {
    return fmt::format("It runs on {}, because {}.", place(decision_.tier), because());
  }

  [[nodiscard]] std::vector<Verdict> guards() const {
    std::vector<Verdict> verdicts = {
        verdict_of(Guard::Precision, "a kernel gives the same bits as the host"),
        verdict_of(Guard::Divergence, "no row needs a path of its own"), contention()};
    if (refusal_by(Guard::Capacity) != nullptr) verdicts.push_back(verdict_of(Guard::Capacity, ""));
    return verdicts;
  }

  [[nodiscard]] std::vector<Candidate> candidates() const {
    std::vector<Candidate> all;
    for (const Tier tier : {Tier::CallingThread, Tier::Pool}) {
      const std::optional<Prediction>& prediction = decision_.of(tier);
      if (!prediction) continue;
      const CpuPlan& plan = tier == Tier::Pool ? situation_.pool : situation_.calling_thread;
      all.push_back({tier, plan.strategy, prediction->ms(), std::nullopt, basis(*prediction),
                     tier == decision_.tier});
    }
    if (!situation_.gpu) return all;
    for (const GpuPlan& plan : situation_.gpu->plans) all.push_back(candidate_for(plan));
    return all;
  }

 private:
  [[nodiscard]] std::string place(Tier tier) const {
    if (tier == Tier::Gpu) return std::string(gpu_name_);
    return tier == Tier::Pool ? fmt::format("{} CPU threads", situation_.pool.threads)
                              : "the calling thread";
  }

  [[nodiscard]] std::string because() const {
    switch (decision_.why) {
      case Why::Asked: return "this back end was asked for";
      case Why::Fastest:
        return fmt::format("that is predicted to be fastest, at {}",
                           milliseconds(decision_.of(decision_.tier)->ms()));
      case Why::Trial: return "that may be fastest, and timing it will tell";
      case Why::Cold:
        return situation_.kept ? "the GPU is not ready; it warms up once such queries have run"
                               : "rows that may be read only once would not repay an upload";
      case Why::Plan: return "its plan runs there";
      case Why::Refused:
        return fmt::format("the {} guard vetoes the GPU",
                           physical::name_of(situation_.gpu->refusals.front().guard));
      case Why::ScanMembership: return "the queries that arrived with it can then share a scan";
      case Why::NoGpu: return std::string(kNoGpu);
      case Why::Failed: return fmt::format("{} failed", gpu_name_);
      case Why::TooDense:
        return fmt::format("a contention density of {} is above {}",
                           percent(situation_.work.contention_density()),
                           percent(Score::kDensityLimit));
      default:
        return fmt::format("the GPU's score of {:.3g} {} 1{}", decision_.score->value,
                           decision_.tier == Tier::Gpu ? "exceeds" : "does not exceed",
                           decision_.wants_warm_up ? " until its columns are resident" : "");
    }
  }

  [[nodiscard]] const physical::Refusal* refusal_by(Guard guard) const {
    if (!situation_.gpu) return nullptr;
    const auto found =
        std::ranges::find(situation_.gpu->refusals, guard, &physical::Refusal::guard);
    return found == situation_.gpu->refusals.end() ? nullptr : &*found;
  }

  // A program that the planner already kept from the GPU has no plans, and was not examined.
  [[nodiscard]] bool was_examined() const {
    return situation_.gpu && !situation_.gpu->plans.empty();
  }

  [[nodiscard]] Verdict verdict_of(Guard guard, std::string_view if_passed) const {
    const std::string_view name = physical::name_of(guard);
    if (const physical::Refusal* const refusal = refusal_by(guard))
      return {name, "veto", fmt::format("Vetoed by the {}.", refusal->describe(columns_))};
    if (!was_examined()) return {name, "not asked"};
    return {name, "pass", fmt::format("The {} guard passes: {}.", name, if_passed)};
  }

  [[nodiscard]] Verdict contention() const {
    constexpr std::string_view kName = "contention";
    const Workload& work = situation_.work;
    if (decision_.why == Why::TooDense)
      return {kName, "veto",
              "Vetoed by the contention guard: the GPU's score is negative infinity."};
    if (!was_examined()) return {kName, "not asked"};
    const std::vector<GpuPlan>& plans = situation_.gpu->plans;
    if (std::ranges::none_of(plans, &GpuPlan::contends)) {
      return {kName, "pass",
              fmt::format("The contention guard passes, at a contention density of {}.",
                          percent(work.contention_density()))};
    }
    const std::string heat = work.filtered ? "a filter can make any key hot"
                                           : fmt::format("one key may have {} of the rows",
                                                         percent(work.estimate.hottest_share));
    return {
        kName, "strategy vetoed",
        fmt::format(
            "The contention guard vetoes a global atomic for each row, because {}; {} avoids that.",
            heat, plans.front().strategy)};
  }

  [[nodiscard]] static std::string basis(const Prediction& prediction) {
    return prediction.record.runs == 0 ? "" : "from observed times";
  }

  [[nodiscard]] std::string readiness() const {
    const GpuOffer& gpu = *situation_.gpu;
    if (gpu.state == State::Absent) return "if there were one";
    std::vector<std::string> parts;
    if (gpu.state == State::WarmingUp) parts.emplace_back("warming up");
    if (!gpu.compiled)
      parts.push_back(milliseconds(gpu.kernel_ms(situation_.rates.gpu)) +
                      (gpu.stored ? " to load its kernel" : " to compile"));
    if (gpu.upload_bytes > 0)
      parts.push_back(milliseconds(gpu.upload_bytes * situation_.rates.gpu.upload_ns / 1e6) +
                      " to upload");
    return parts.empty() ? basis(*decision_.of(Tier::Gpu)) : fmt::to_string(fmt::join(parts, ", "));
  }

  [[nodiscard]] Candidate candidate_for(const GpuPlan& plan) const {
    const GpuPlan& best = situation_.gpu->plans.front();
    Candidate candidate{Tier::Gpu, plan.strategy};
    if (&plan == &best && decision_.score) candidate.score = decision_.score->value;
    if (!decision_.of(Tier::Gpu)) {
      candidate.note = "vetoed";
      return candidate;
    }
    Prediction prediction = *decision_.of(Tier::Gpu);
    prediction.profile_ms += plan.ms - best.ms;
    candidate.predicted_ms = prediction.ms();
    if (plan.contends) candidate.note = "vetoed: it would contend";
    if (&plan != &best) return candidate;
    candidate.chosen = decision_.tier == Tier::Gpu;
    candidate.note = readiness();
    if (decision_.score && decision_.why != Why::TooDense) {
      const auto& [rows, work, access, groups, upload, read_back] = decision_.score->factors;
      candidate.note = fmt::format(
          "rows {:.3g}, work {:.3g}, access {:.3g}, groups {:.3g}, upload {:.3g}, read-back "
          "{:.3g}, density {:.3g}",
          rows, work, access, groups, upload, read_back, decision_.score->density_factor);
    }
    return candidate;
  }

  const Situation& situation_;
  const Decision& decision_;
  const Schema& columns_;
  std::string_view gpu_name_;
};

}  // namespace

Explanation explain(const Situation& situation, const Decision& decision, const Schema& columns,
                    std::string_view gpu_name) {
  const Explainer explainer(situation, decision, columns, gpu_name);
  return {explainer.choice(), explainer.guards(), explainer.candidates()};
}

std::string_view name_of(Tier tier) {
  constexpr std::array kNames = {"calling-thread", "pool", "gpu"};
  return kNames[static_cast<size_t>(tier)];
}

}  // namespace sluice::route
