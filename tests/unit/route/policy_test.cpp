// Every branch of both policies, from profiles alone.
#include <gtest/gtest.h>

#include <cmath>

#include "route/explanation.h"
#include "support/sample.h"

namespace sluice::route {
namespace {

using physical::Guard;
using State = GpuOffer::State;
using Why = Decision::Why;

const Rates kDiscrete;
const Rates kIntegrated{.gpu = built_in_rates(Backend::WebGpu, gpu::Adapter::Kind::Integrated)};
const Rates kFeeble{.gpu = {.read_ns = 1, .local_atomic_ns = 1, .global_atomic_ns = 20}};

struct Query {
  const char* rest;
  physical::Estimate estimate;
};
constexpr Query kHistogram{"group by bin", {.groups = 64, .hottest_share = 0.02}};
constexpr Query kManyGroups{"group by many", {.groups = 1e5, .hottest_share = 0.3}};
constexpr Query count_of(double density) { return {"where many > 9", {.density = density}}; }

// With the GPU warm.
Situation situation_of(const Query& query, double rows, const Rates& rates = kDiscrete) {
  static const Sample kSample({{"bin", integers(TypeId::BigInt, {0, 1, 63})},
                               {"many", integers(TypeId::BigInt, {0, 1, 100'000})}});
  physical::GroupProgram program =
      kSample.grouping(std::string("select count(*) from t ") + query.rest);
  program.scan.rows = static_cast<u32>(rows);
  const Workload work = workload_of(program, query.estimate);
  return {work, rates, plan_cpu(program, work, 1, rates.cpu),
          plan_cpu(program, work, 16, rates.cpu),
          GpuOffer{.plans = plan_gpu(program, work, gpu::Limits(), rates)}};
}

Situation with_columns_absent(Situation situation) {
  situation.gpu->upload_bytes = situation.work.rows * situation.work.bytes();
  return situation;
}

Situation in_state(Situation situation, State state) {
  situation.gpu->state = state;
  return situation;
}

Situation refused(Situation situation, Guard guard) {
  situation.gpu->refusals.push_back({guard, "for a reason"});
  return situation;
}

using Policy = Decision (*)(const Situation&, const History&);

void expect(Policy policy, const Situation& situation, Tier tier, Why why, std::string_view words,
            bool warms = false) {
  const Decision decision = policy(situation, {});
  const Explanation explanation = explain(situation, decision, {}, "cuda");
  SCOPED_TRACE(explanation.choice);
  EXPECT_EQ(decision.tier, tier);
  EXPECT_EQ(decision.why, why);
  EXPECT_EQ(decision.wants_warm_up, warms);
  EXPECT_NE(explanation.choice.find(words), std::string::npos);
  EXPECT_EQ(std::ranges::count_if(explanation.candidates, &Candidate::chosen), 1);
}

TEST(Calibrated, TakesTheFastestTier) {
  expect(decide_calibrated, situation_of(kHistogram, 1e3), Tier::CallingThread, Why::Fastest,
         "the calling thread");
  expect(decide_calibrated, situation_of(kHistogram, 1e8), Tier::Gpu, Why::Fastest, "on cuda");
  expect(decide_calibrated, situation_of(kHistogram, 1e8, kFeeble), Tier::Pool, Why::Fastest,
         "16 CPU threads");
  expect(decide_calibrated, situation_of(count_of(0.5), 1e8, kIntegrated), Tier::Pool, Why::Fastest,
         "fastest");
  EXPECT_FALSE(is_worth_asking_a_gpu(situation_of(kHistogram, 1e3), {}));
  EXPECT_TRUE(is_worth_asking_a_gpu(situation_of(kHistogram, 1e7), {}));
}

TEST(Calibrated, VetoesAStrategyAndNotTheDevice) {
  expect(decide_calibrated, situation_of(count_of(1), 1e8), Tier::Gpu, Why::Fastest, "cuda");
  const Situation hot = situation_of(kManyGroups, 1e8);
  expect(decide_calibrated, hot, Tier::Gpu, Why::Fastest, "cuda");
  const Verdict verdict = explain(hot, decide_calibrated(hot, {}), {}, "cuda").guards.at(2);
  EXPECT_EQ(verdict.outcome, "strategy vetoed");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "30% of the rows; hot-key-cache", verdict.sentence);
}

TEST(Calibrated, RunsAColdQueryOnTheCpuAndWarmsUpBehindIt) {
  const Situation warm = situation_of(kHistogram, 1e8);
  Situation uncompiled = warm;
  uncompiled.gpu->compiled = false;
  for (Situation cold : {with_columns_absent(warm), uncompiled, in_state(warm, State::Unopened)}) {
    expect(decide_calibrated, cold, Tier::Pool, Why::Cold, "warms up", true);
    cold.kept = false;
    expect(decide_calibrated, cold, Tier::Pool, Why::Cold, "only once");
  }
  expect(decide_calibrated, in_state(warm, State::WarmingUp), Tier::Pool, Why::Cold, "not ready");
  expect(decide_calibrated, with_columns_absent(situation_of(kHistogram, 1e8, kFeeble)), Tier::Pool,
         Why::Fastest, "fastest");
}

TEST(Calibrated, LoadsAStoredKernelAtOnceWhereCompilingWouldLose) {
  Situation situation = situation_of(kHistogram, 1e9);
  situation.gpu->compiled = false;
  expect(decide_calibrated, situation, Tier::Pool, Why::Cold, "warms up", true);
  situation.gpu->stored = true;
  expect(decide_calibrated, situation, Tier::Gpu, Why::Fastest, "cuda");
}

TEST(Calibrated, UploadsAtOnceWhereThatBeatsTheCpu) {
  const Rates fast_link{.gpu = {.upload_ns = 0.01}};
  expect(decide_calibrated, with_columns_absent(situation_of(kHistogram, 1e8, fast_link)),
         Tier::Gpu, Why::Fastest, "cuda");
}

TEST(Calibrated, NeitherStreamsNorWarmsUpATableFarOverTheLimit) {
  Situation situation = with_columns_absent(situation_of(count_of(0.5), 1e8));
  situation.gpu->streamed_bytes = 0.9 * situation.gpu->upload_bytes;
  expect(decide_calibrated, situation, Tier::Pool, Why::Fastest, "fastest");
}

TEST(BothPolicies, ObeyEachGuardAndMindAnAbsentGpu) {
  const Situation suited = situation_of(kHistogram, 1e8);
  for (const Policy policy : {decide_calibrated, decide_threshold}) {
    expect(policy, refused(suited, Guard::Precision), Tier::Pool, Why::Refused, "precision guard");
    expect(policy, refused(suited, Guard::Divergence), Tier::Pool, Why::Refused,
           "divergence guard");
    expect(policy, refused(suited, Guard::Capacity), Tier::Pool, Why::Refused, "capacity guard");
    expect(policy, in_state(suited, State::Absent), Tier::Pool, Why::NoGpu, "no GPU was found");
    Situation unplanned = refused(suited, Guard::Divergence);
    unplanned.gpu->plans.clear();
    expect(policy, unplanned, Tier::Pool, Why::Refused, "divergence guard");
    unplanned.gpu.reset();
    expect(policy, unplanned, Tier::Pool, Why::Fastest, "fastest");
  }
}

// Runs a situation again and again on a machine whose true times are these.
struct Machine {
  std::array<double, 3> ms;
  History history;

  std::array<int, 3> repeat(const Situation& situation, int runs) {
    std::array<int, 3> counts{};
    for (int run = 0; run < runs; ++run) {
      const Decision decision = decide_calibrated(situation, history);
      const Prediction& chosen = *decision.of(decision.tier);
      const auto tier = static_cast<size_t>(decision.tier);
      history.observe(situation.work.shape, chosen.way, chosen.profile_ms, ms[tier]);
      ++counts[tier];
    }
    return counts;
  }
};

TEST(ObservedTimes, LeaveAGpuThatIsSlowerThanItsProfileAndReturnWhenItRecovers) {
  const Situation situation = situation_of(kHistogram, 1e8);
  Machine machine{{150, 15, 100}};
  EXPECT_EQ(machine.repeat(situation, 20), (std::array{0, 19, 1}));
  // Trying it again must cost next to nothing.
  EXPECT_LE(machine.repeat(situation, 3000)[2], 5);
  machine.ms[2] = 0.1;
  machine.repeat(situation, 1500);
  EXPECT_EQ(machine.repeat(situation, 20), (std::array{0, 0, 20}));
}

TEST(ObservedTimes, TryACloseRivalThatTheProfileUnderrates) {
  const Situation situation = situation_of(count_of(0.5), 1e8, kIntegrated);
  Machine machine{{70, 7, 2}};
  EXPECT_EQ(machine.repeat(situation, 3), (std::array{0, 3, 0}));
  EXPECT_EQ(decide_calibrated(situation, machine.history).why, Why::Trial);
  EXPECT_EQ(machine.repeat(situation, 20), (std::array{0, 0, 20}));
}

TEST(ObservedTimes, IgnoreOneSlowRunAndCarryOverToOtherShapes) {
  History history;
  for (const double ms : {9, 2, 2, 2, 50}) history.observe(1, Way::Pool, 1, ms);
  EXPECT_EQ(history.find(1, Way::Pool).correction, 2);
  EXPECT_GT(history.find(2, Way::Pool).correction, 1);
  EXPECT_EQ(history.find(1, Way::Gpu).correction, 1);
}

TEST(Threshold, ScoresNegativeInfinityJustAboveTenPercent) {
  expect(decide_threshold, situation_of(count_of(0.1), 1e8), Tier::Gpu, Why::Score, "exceeds 1");
  const Situation dense = situation_of(count_of(0.1001), 1e9);
  expect(decide_threshold, dense, Tier::Pool, Why::TooDense, "is above 10%");
  EXPECT_EQ(decide_threshold(dense, {}).score->value, -INFINITY);
  expect(decide_threshold, situation_of({"group by bin", {.groups = 9}}, 1e9), Tier::Pool,
         Why::TooDense, "11.1%");
  expect(decide_threshold, situation_of({"group by bin", {.groups = 11}}, 1e9), Tier::Gpu,
         Why::Score, "cuda");
}

TEST(Threshold, ScalesAWorkgroupReductionDownByItsDensity) {
  const auto score = [](double density) {
    return decide_threshold(situation_of(count_of(density), 1e8), {}).score->value;
  };
  EXPECT_NEAR(score(0.08) / score(0.02), 0.92 / 0.98, 1e-9);
  expect(decide_threshold, situation_of(count_of(0.01), 1e3), Tier::CallingThread, Why::Score,
         "does not exceed 1");
  const Rates distant{.gpu = {.round_trip_us = 1e5}};
  expect(decide_threshold, situation_of(count_of(0.01), 1e8, distant), Tier::Pool, Why::Score,
         "does not exceed 1");
}

TEST(Threshold, LetsOnlyLargeInputsUseGlobalAtomics) {
  constexpr Query kDense{"group by many", {.groups = 20}};
  EXPECT_NEAR(decide_threshold(situation_of(kDense, 1e6), {}).score->density_factor, 1.0 / 6, 1e-9);
  expect(decide_threshold, situation_of(kDense, 2e6), Tier::Pool, Why::Score, "does not exceed");
  expect(decide_threshold, situation_of({"group by bin", {.groups = 20}}, 2e6), Tier::Gpu,
         Why::Score, "exceeds");
  expect(decide_threshold, situation_of(kDense, 1e8), Tier::Gpu, Why::Score, "exceeds");
}

TEST(Threshold, WarmsUpWhereOnlyTheUploadHoldsTheScoreDown) {
  Situation cold = with_columns_absent(situation_of(count_of(0.01), 1e8));
  expect(decide_threshold, cold, Tier::Pool, Why::Score, "does not exceed", true);
  expect(decide_threshold, in_state(cold, State::WarmingUp), Tier::Pool, Why::Score,
         "does not exceed");
  cold.kept = false;
  expect(decide_threshold, cold, Tier::Pool, Why::Score, "does not exceed");
}

}  // namespace
}  // namespace sluice::route
