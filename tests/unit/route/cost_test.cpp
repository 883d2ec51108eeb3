#include <gtest/gtest.h>

#include "route/decision.h"
#include "support/sample.h"

namespace sluice::route {
namespace {

constexpr gpu::Limits kPortable{.compute_units = 8};
constexpr physical::Estimate kUniform{.groups = 1e5, .hottest_share = 1e-5};

physical::GroupProgram program_of(const std::string& rest, u32 rows = 100'000'000) {
  const auto up_to = [](i128 last) { return integers(TypeId::BigInt, {0, 1, last}); };
  static const Sample kSample({{"few", up_to(9)},
                               {"some_more", up_to(300)},
                               {"thousands", up_to(3000)},
                               {"many", up_to(100'000)},
                               {"wide", up_to(i128{1} << 50)}});
  physical::GroupProgram program = kSample.grouping("select sum(few) from t " + rest);
  program.scan.rows = rows;
  return program;
}

std::vector<GpuPlan> plans_of(const std::string& rest, const physical::Estimate& estimate = {},
                              const Rates& rates = {}) {
  const physical::GroupProgram program = program_of(rest);
  return plan_gpu(program, workload_of(program, estimate), kPortable, rates);
}

TEST(GpuCost, FollowsTheKeysAndTheirSkew) {
  EXPECT_EQ(plans_of("").front().strategy, "registers");
  EXPECT_EQ(plans_of("group by few").front().strategy, "lane-copies");
  EXPECT_EQ(plans_of("group by some_more").front().strategy, "private-table");
  EXPECT_EQ(plans_of("group by wide").front().strategy, "hash-table");
  EXPECT_EQ(plans_of("group by many", kUniform).front().strategy, "global-table");
}

TEST(GpuCost, KeepsLongRunsOfSortedKeysOutOfTheGlobalTable) {
  gpu::Limits roomy = kPortable;
  roomy.workgroup_bytes = 227 << 10;
  const physical::GroupProgram program = program_of("group by thousands");
  const physical::Estimate sorted{.groups = 3000, .hottest_share = 1e-5, .run_length = 16'384};
  const std::vector<GpuPlan> plans = plan_gpu(program, workload_of(program, sorted), roomy, {});
  EXPECT_FALSE(plans.back().contends);
  EXPECT_EQ(plans.front().strategy, "private-table");
}

TEST(GpuCost, VetoesGlobalAtomicsForAKeyThatIsHotOrMayBe) {
  for (const auto& plans : {plans_of("group by many", {.groups = 1e5, .hottest_share = 0.5}),
                            plans_of("where few > 0 group by many", kUniform)}) {
    EXPECT_EQ(plans.front().strategy, "hot-key-cache");
    EXPECT_EQ(plans.back().strategy, "global-table");
    EXPECT_TRUE(plans.back().contends);
  }
}

TEST(GpuCost, PricesOneHotKeyAmongManyAsOneGroup) {
  const double hot = plans_of("group by many", {.groups = 1e5, .hottest_share = 0.9}).back().ms;
  EXPECT_NEAR(hot / plans_of("group by few").back().ms, 0.9, 0.05);
  EXPECT_GT(hot, 10 * plans_of("group by many", kUniform).front().ms);
}

TEST(GpuCost, ScansAgainOnlyWhereGlobalAtomicsAreDear) {
  constexpr physical::Estimate kThousands{.groups = 3001, .hottest_share = 0.001};
  EXPECT_EQ(plans_of("group by thousands", kThousands).front().strategy, "split-table");
  const Rates slow_memory{.gpu = {.read_ns = 0.1}};
  EXPECT_EQ(plans_of("group by thousands", kThousands, slow_memory).front().strategy,
            "hot-key-cache");
}

TEST(CpuCost, WakesThePoolOnlyForEnoughRows) {
  const auto tier = [](u32 rows, const CpuRates& rates) {
    const physical::GroupProgram program = program_of("", rows);
    Situation situation{workload_of(program, {})};
    situation.calling_thread = plan_cpu(program, situation.work, 1, rates);
    situation.pool = plan_cpu(program, situation.work, 16, rates);
    return predict(situation, {}).tier;
  };
  EXPECT_EQ(tier(1000, {}), Tier::CallingThread);
  EXPECT_EQ(tier(40'000, {}), Tier::CallingThread);
  EXPECT_EQ(tier(1'000'000, {}), Tier::Pool);
  EXPECT_EQ(tier(1'000'000, {.wake_us = 5000}), Tier::CallingThread);
}

TEST(Shape, SurvivesASmallMoveOfASliderButNotAnotherQuery) {
  const auto shape = [](const std::string& rest, double density) {
    return workload_of(program_of(rest), {.density = density}).shape;
  };
  EXPECT_EQ(shape("where many > 10", 0.5), shape("where many > 20", 0.4));
  EXPECT_NE(shape("where many > 10", 0.5), shape("where many > 20", 0.004));
  EXPECT_NE(shape("where many > 10", 0.5), shape("where many + few > 10", 0.5));
}

}  // namespace
}  // namespace sluice::route
