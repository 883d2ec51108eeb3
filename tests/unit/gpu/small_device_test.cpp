// Real devices, held to limits small enough for a test to exceed, and watched.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/error.h"
#include "gpu/jobs.h"
#include "support/devices.h"
#include "support/sample.h"
#include "support/watched_device.h"

namespace sluice::gpu {
namespace {

constexpr u32 kRows = 400'001;
constexpr u64 kColumnBytes = u64{kRows} * 8;

// Codes are then the values themselves.
std::vector<u64> draw_keys(u64 seed) {
  std::mt19937_64 random(seed);
  std::vector<u64> keys = {0, 1};
  while (keys.size() < kRows)
    keys.push_back(random() % 3 == 0 ? keys[random() % keys.size()] : random() >> 14);
  return keys;
}

const std::vector<u64> kKeys = draw_keys(1);

Sample make_sample() {
  Vector keys(TypeId::BigInt, kRows);
  std::ranges::copy(kKeys, keys.values<i64>().begin());
  return Sample({{"k", keys}, {"twin", keys}});
}

GroupJob job_for(const physical::GroupProgram& program, const Gpu& gpu) {
  return prepare(program, strategies_for(program, {}, gpu.limits()).front(), gpu.limits());
}

SelectJob job_for(const physical::SelectProgram& program, const Gpu& gpu) {
  return prepare(program, gpu.limits());
}

class SmallDevice : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    adapter.limits.buffer_bytes = 1 << 20;
    adapter.open = [this, open = adapter.open] {
      return std::make_unique<WatchedDevice>(open(), usage);
    };
  }

  template <typename Program>
  static auto run_statement(const Program& program, Gpu& gpu) {
    auto job = job_for(program, gpu);
    auto output = run_to_end(run(job, gpu));
    gpu.end_statement();
    if constexpr (std::is_same_v<Program, physical::GroupProgram>) {
      return output.whole();
    } else {
      return output;
    }
  }

  // Returns the bytes that it uploaded.
  u64 count_below(const std::string& column, u64 bound, Gpu& gpu) {
    const u64 before = usage.written;
    const physical::Groups groups = run_statement(
        sample.grouping(fmt::format("select count(*) from t where {} < {}", column, bound)), gpu);
    EXPECT_EQ(groups.measures.at(0).at(0).at(0),
              std::ranges::count_if(kKeys, [bound](u64 key) { return key < bound; }));
    return usage.written - before;
  }

  template <typename Program>
  void expect_failure_without_each_launch(const Program& program) {
    Gpu gpu(adapter, {});
    usage.launches = usage.dropped_launch = 0;
    run_statement(program, gpu);
    const u64 launches = usage.launches;
    ASSERT_GT(launches, 3);
    for (const u64 dropped : {u64{1}, u64{2}, launches - 1, launches}) {
      usage.launches = 0;
      usage.dropped_launch = dropped;
      EXPECT_THROW(run_statement(program, gpu), Error) << dropped << " of " << launches;
    }
  }

  Sample sample = make_sample();
  Usage usage;
};

constexpr u64 kHalf = u64{1} << 49;

// Each order has its winners side by side, or far more ties than winners in its first 32 bits.
TEST_P(SmallDevice, RanksFewRowsBesideTheWinners) {
  std::vector<std::pair<std::string, Vector>> columns;
  const std::vector<std::pair<std::string, std::function<u64(u32)>>> formulas = {
      {"rising", [](u32 row) { return row / 3; }},
      {"sparse", [](u32 row) { return row % 50 == 1 ? kKeys[row] : 0; }},
      {"close", [](u32 row) { return row == 7 ? u64{1} << 62 : kKeys[row] % 100'003; }},
      {"k", [](u32 row) { return kKeys[row]; }}};
  for (const auto& [name, formula] : formulas) {
    Vector values(TypeId::BigInt, kRows);
    for (u32 row = 0; row < kRows; ++row)
      values.values<i64>()[row] = static_cast<i64>(formula(row));
    columns.emplace_back(name, std::move(values));
  }
  const Sample table(columns);
  Gpu gpu(adapter, {});
  for (size_t first = 0; first < 3; ++first) {
    const auto& [name, formula] = formulas[first];
    const physical::Selected selected = run_statement(
        table.selection(fmt::format("select k from t order by {}, k desc limit 50", name)), gpu);
    EXPECT_LT(selected.rows.size(), 2000U) << name;
    std::vector<std::tuple<u64, u64, u32>> rows;
    for (u32 row = 0; row < kRows; ++row) rows.emplace_back(formula(row), ~kKeys[row], row);
    std::ranges::partial_sort(rows, rows.begin() + 50);
    for (const auto& winner : std::span(rows).first(50))
      EXPECT_TRUE(std::ranges::binary_search(selected.rows, std::get<2>(winner))) << name;
  }
}

TEST_P(SmallDevice, GroupsMoreKeysThanABufferHolds) {
  Gpu gpu(adapter, {});
  const physical::Groups groups =
      run_statement(sample.grouping("select max(twin) from t group by k"), gpu);
  std::map<u64, u64> expected;
  for (const u64 key : kKeys) ++expected[key];
  ASSERT_EQ(groups.count, expected.size());
  std::map<u64, u64> found;
  for (size_t group = 0; group < groups.count; ++group)
    found[groups.keys[0][group]] = groups.measures[0][0][group];
  EXPECT_TRUE(found == expected);
  EXPECT_TRUE(groups.measures[1][0] == groups.keys[0]);
  EXPECT_LE(usage.largest_buffer, adapter.limits.buffer_bytes);
}

TEST_P(SmallDevice, SelectsMoreRowsThanABufferHolds) {
  Gpu gpu(adapter, {});
  Buffer<u32> expected;
  for (u32 row = 0; row < kRows; ++row) {
    if (kKeys[row] > kHalf / 8) expected.push_back(row);
  }
  ASSERT_GT(expected.size(), adapter.limits.buffer_words());
  const std::string sql = fmt::format("select k from t where k > {}", kHalf / 8);
  EXPECT_TRUE(run_statement(sample.selection(sql), gpu).rows == expected);
  EXPECT_LE(usage.largest_buffer, adapter.limits.buffer_bytes);
}

TEST_P(SmallDevice, UploadsAColumnOnceUntilAnotherNeedsItsRoom) {
  Gpu gpu(adapter, kColumnBytes + 1000);
  EXPECT_GE(count_below("k", kHalf, gpu), kColumnBytes);
  EXPECT_EQ(count_below("k", kHalf + 1, gpu), 0);
  EXPECT_GE(count_below("twin", kHalf, gpu), kColumnBytes);
  EXPECT_EQ(count_below("twin", kHalf, gpu), 0);
  EXPECT_GE(count_below("k", kHalf, gpu), kColumnBytes);
}

TEST_P(SmallDevice, StreamsOnlyWhatTheLimitCannotKeep) {
  constexpr u64 kLimit = kColumnBytes / 2;
  // The least sizes of the table and the constants.
  constexpr u64 kScratchBytes = 2 << 18;
  Gpu gpu(adapter, kLimit);
  count_below("k", kHalf, gpu);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const u64 uploaded = count_below("k", kHalf, gpu);
    EXPECT_GT(uploaded, kColumnBytes - kLimit);
    EXPECT_LT(uploaded, kColumnBytes - (kLimit * 2 / 3));
  }
  EXPECT_LE(usage.peak, kLimit + kScratchBytes);
}

TEST_P(SmallDevice, StreamsWhenTheDeviceIsSmallerThanItSaid) {
  usage.capacity = kColumnBytes - 1;
  Gpu gpu(adapter, {});
  count_below("k", kHalf, gpu);
  count_below("twin", kHalf, gpu);
  EXPECT_GT(count_below("twin", kHalf, gpu), 0);
}

TEST_P(SmallDevice, FailsIfAnyOneLaunchIsDropped) {
  expect_failure_without_each_launch(
      sample.grouping("select count(*) from t where k < 5000000000000"));
  expect_failure_without_each_launch(sample.selection("select k from t where k > 5000000000000"));
}

TEST_P(SmallDevice, CanBeAbandonedWhileAReadIsInFlight) {
  Gpu gpu(adapter, {});
  count_below("k", kHalf, gpu);
  const physical::GroupProgram program =
      sample.grouping("select count(*) from t where k < 5000000000000");
  for (int steps = 1; steps < 4; ++steps) {
    GroupJob job = job_for(program, gpu);
    {
      Driver driver(run(job, gpu));
      for (int step = 0; step < steps && !driver.resume(); ++step) {
      }
    }
    count_below("k", kHalf + steps, gpu);
  }
}

INSTANTIATE_TEST_SUITE_P(EachApi, SmallDevice,
                         testing::Values(Backend::Cuda, Backend::WebGpu, Backend::OpenCl));

TEST(Pace, GrowsOnAFastDeviceAndShrinksOnASlowOne) {
  const auto settled_ms = [](double ms_each) {
    Pace pace;
    for (int i = 0; i < 4; ++i)
      pace.record(pace.row_groups(), 0.05 + (pace.row_groups() * ms_each));
    return std::pair(pace.row_groups(), pace.row_groups() * ms_each);
  };
  EXPECT_EQ(settled_ms(1e-5).first, kSegmentRows / kRowGroupRows);
  for (const double ms_each : {1e-3, 0.1, 1.0}) EXPECT_NEAR(settled_ms(ms_each).second, 20, 2);
}

}  // namespace
}  // namespace sluice::gpu
