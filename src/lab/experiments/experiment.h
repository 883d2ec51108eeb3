// An experiment is a chart before it is measured: a trial for each variant at each step.
#pragma once

#include "lab/cpu_rig.h"
#include "lab/gpu_rig.h"

namespace sluice::lab {

// The processor under test, which is exactly one of the two.
struct Bench {
  GpuRig* gpu = nullptr;
  CpuRig* cpu = nullptr;

  [[nodiscard]] Rig& rig() const { return gpu != nullptr ? static_cast<Rig&>(*gpu) : *cpu; }
};

struct Step {
  std::string label;
  u32 value;
  bool in_quick_run = true;
};

struct Variant {
  std::string name;
  std::function<Trial(u32 step)> trial;
  bool is_baseline = false;
  u32 task = 0;
};

struct Experiment {
  Heading heading;
  std::vector<Step> steps;
  std::vector<Variant> variants;
};

inline constexpr const char* kNoWorkgroups = "a CPU has no workgroups, warps or workgroup memory";

// Shares of the rows from 0.1% to 100%, in thousandths.
[[nodiscard]] std::vector<Step> density_steps();
// Shares of the rows that have one key, out of 1,024, and the heading of a chart over them.
[[nodiscard]] std::vector<Step> skew_steps();
[[nodiscard]] Heading by_skew(std::string id, std::string title);
// Numbers from 1 up to as many threads as keep the processor busy.
[[nodiscard]] std::vector<Step> thread_steps(const Bench& bench);

[[nodiscard]] std::vector<Experiment> all_experiments(const Bench& bench);
// Its parts, in the order that they are reported.
[[nodiscard]] std::vector<Experiment> counting_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> compaction_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> grouping_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> join_build_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> locality_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> operation_experiments(const Bench& bench);
[[nodiscard]] std::vector<Experiment> bystander_experiments(const Bench& bench);

}  // namespace sluice::lab
