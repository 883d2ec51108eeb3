// Chooses where a program runs, by pure functions:
//
//   estimate            statistics  ->  density, groups, the hottest key's share
//   workload            a program   ->  what its time depends on
//   cpu_cost, gpu_cost  a profile   ->  each strategy's time, and the contention guard's vetoes
//   search              the same for the steps of a text search, and the choice of a signature
//   calibrated          those times, corrected by `History`  ->  a `Decision`
//   threshold           the published tree                   ->  a `Decision`
//   explanation         a decision  ->  what EXPLAIN prints
#pragma once

#include <array>
#include <optional>

#include "physical/refusal.h"
#include "route/cpu_cost.h"
#include "route/gpu_cost.h"
#include "route/history.h"

namespace sluice::route {

enum class Tier : u8 { CallingThread, Pool, Gpu };

// What a GPU offers a program at this moment.
struct GpuOffer {
  enum class State : u8 {
    Unopened,  // Nothing has looked for one. This and Absent describe a typical GPU.
    Absent,
    WarmingUp,  // A warm-up has it, or has yet to finish with this shape of program.
    Open,
  };

  State state = State::Open;
  std::vector<GpuPlan> plans;  // Empty only if there is a refusal.
  std::vector<physical::Refusal> refusals;
  bool compiled = true;
  bool stored = false;  // If not compiled: whether the kernel is on disk.
  double upload_bytes = 0;
  double streamed_bytes = 0;  // Past the memory limit, so that no warm-up can make them resident.

  // Until its kernel can be launched. Loading one takes a few milliseconds.
  [[nodiscard]] double kernel_ms(const GpuRates& rates) const {
    if (compiled) return 0;
    return stored ? rates.compile_ms / 50 : rates.compile_ms;
  }
  [[nodiscard]] bool is_warm() const {
    return state == State::Open && compiled && upload_bytes <= streamed_bytes;
  }
};

struct Situation {
  Workload work;
  Rates rates;
  CpuPlan calling_thread;
  CpuPlan pool;
  std::optional<GpuOffer> gpu;  // Absent where a GPU is out of the question.
  bool kept = true;  // Whether the table has a name or was read before, so more queries may follow.
};

struct Prediction {
  Way way = Way::CallingThread;
  double profile_ms = 0;  // By the profile alone.
  History::Record record;
  double setup_ms = 0;  // To open the device and to compile.

  [[nodiscard]] double ms() const { return (profile_ms * record.correction) + setup_ms; }
};

// The threshold policy's.
struct Score {
  static constexpr double kDensityLimit = 0.1;

  std::array<double, 6> factors{};
  double density_factor = 0;
  double value = 0;
};

struct Decision {
  enum class Why : u8 {
    Asked,
    Fastest,
    Trial,  // It may be the fastest, and has not been timed enough to tell.
    Cold,   // The GPU would win once it is warm.
    Plan,   // Its plan runs on the GPU.
    Refused,
    NoGpu,
    Failed,
    TooDense,
    Score,
    ScanMembership,  // It shares a scan with other queries.
  };

  Tier tier = Tier::CallingThread;
  Why why = Why::Fastest;
  std::array<std::optional<Prediction>, 3> predictions;  // For each tier that is a candidate.
  std::optional<Score> score;
  bool wants_warm_up = false;

  [[nodiscard]] const std::optional<Prediction>& of(Tier which) const {
    return predictions[static_cast<size_t>(which)];
  }
};

// Predicts each candidate's time, and takes the faster of the CPU's tiers.
[[nodiscard]] Decision predict(const Situation& situation, const History& history);
// Whether a GPU would gain much on the CPU if it took no time for the rows themselves.
[[nodiscard]] bool is_worth_asking_a_gpu(const Situation& situation, const History& history);

[[nodiscard]] Decision decide_calibrated(const Situation& situation, const History& history);
[[nodiscard]] Decision decide_threshold(const Situation& situation, const History& history);

}  // namespace sluice::route
