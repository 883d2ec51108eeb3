// Results that are wrong in small ways, as a device with broken atomics would leave them.
#include <gtest/gtest.h>

#include "lab/column.h"
#include "lab/experiments/grouping.h"
#include "lab/experiments/updates.h"

namespace sluice::lab {
namespace {

// Runs a trial on the CPU, and lets a test edit the result before it is checked.
class Checks : public testing::Test {
 protected:
  void run(const Trial& trial, u64 size) {
    trial.time(size, 1);
    // Asking for no words clears none.
    memory = rig.prepare({});
  }
  Trial compaction(size_t variant) {
    return compaction_experiments(bench)[0].variants[variant].trial(500);
  }

  Workers workers{1};
  CpuRig rig{workers};
  Bench bench{.cpu = &rig};
  CpuMemory memory{};
};

TEST(Column, ItsReferenceRepeatsAsItDoes) {
  Workers workers(1);
  CpuRig rig(workers);
  const u64 rows = (2 * kPeriod) + 77;
  const u32 bound = bound_for(100);
  const auto matches = static_cast<u64>(std::ranges::count_if(
      rig.prepare({.rows = rows}).column, [bound](u32 x) { return x <= bound; }));
  EXPECT_EQ(count_matches(rows, bound), matches);
  EXPECT_NEAR(matches, 0.1 * rows, 0.002 * rows);
  EXPECT_EQ(count_matches(rows, bound_for(1000)), rows);
}

TEST_F(Checks, OneLostUpdateFailsAHistogram) {
  const Trial trial = grouping_trial(bench, {.bins = 16});
  run(trial, kLeastRows);
  --memory.totals[9];
  EXPECT_TRUE(trial.check(kLeastRows).mistake.starts_with("word 9 is"));
}

TEST_F(Checks, ARaceHasItsLostUpdatesCounted) {
  const Trial trial = grouping_trial(bench, {.table = Table::Racy, .bins = 16});
  run(trial, kLeastRows);
  EXPECT_EQ(trial.check(kLeastRows).lost, 0U);
  memory.totals[2] -= 5;
  memory.totals[9] -= 7;
  EXPECT_EQ(trial.check(kLeastRows).lost, 12U);
  ++memory.totals[3];
  EXPECT_NE(trial.check(kLeastRows).mistake, "");
}

TEST_F(Checks, OnlyTheWritePointerMayListRowsOutOfOrder) {
  for (const size_t variant : {0, 1}) {
    const Trial trial = compaction(variant);
    run(trial, kLeastRows);
    std::swap(memory.listed[10], memory.listed[11]);
    EXPECT_EQ(trial.check(kLeastRows).mistake, variant == 0 ? "" : "the rows are out of order");
    memory.listed[10] = memory.listed[11];
    EXPECT_TRUE(trial.check(kLeastRows).mistake.ends_with("is listed twice"));
  }
}

TEST_F(Checks, AListMayNotLoseANodeOrLoop) {
  const Updates updates{Update::Prepend, 1, 1};
  run({.time = updates_timer(rig, updates)}, 8);
  EXPECT_EQ(check_updates(rig, updates, 8).mistake, "");
  for (const u32 link : {3, 7, 99}) {
    memory.listed[5] = link;
    EXPECT_NE(check_updates(rig, updates, 8).mistake, "") << link;
  }
}

TEST_F(Checks, EachOperationMustLeaveItsWordExactly) {
  for (u32 index = 0; index <= static_cast<u32>(Update::Spinlock); ++index) {
    const Updates updates{static_cast<Update>(index), 1, 1};
    for (const u64 turns : {4, 64}) {
      run({.time = updates_timer(rig, updates)}, turns);
      EXPECT_EQ(check_updates(rig, updates, turns).mistake, "") << index;
      --memory.totals[0];
      EXPECT_NE(check_updates(rig, updates, turns).mistake, "") << index;
    }
  }
}

}  // namespace
}  // namespace sluice::lab
