#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/buffer.h"
#include "base/machine_memory.h"
#include "base/workers.h"

namespace sluice {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;

TEST(MemoryBudget, RefusesWhatPassesTheLimitAndTakesBackWhatIsFreed) {
  const auto budget = MemoryBudget::with_limit(10 * kMegabyte);
  const MemoryBudget::Scope scope(*budget);
  for (int round = 0; round < 3; ++round) {
    const Buffer<char> held(6 * kMegabyte);
    EXPECT_THROW(std::ignore = Buffer<char>(6 * kMegabyte), OverMemoryLimit);
    EXPECT_THROW(std::ignore = CountedVector<char>(6 * kMegabyte), OverMemoryLimit);
    EXPECT_THROW(std::ignore = MemoryCharge(6 * kMegabyte), OverMemoryLimit);
  }
}

TEST(MemoryBudget, SmallBlocksLeaveTheSharedCountAlone) {
  const auto budget = MemoryBudget::with_limit(1000 * kMegabyte);
  const MemoryBudget::Scope scope(*budget);
  std::ignore = Buffer<u64>(1024);
  const u64 used = budget->used();
  for (int round = 0; round < 100; ++round) {
    const Buffer<u64> batch(1024);
    EXPECT_EQ(budget->used(), used);
  }
}

TEST(MemoryBudget, ThreadsLeaveNothingCharged) {
  const auto budget = MemoryBudget::with_limit(1000 * kMegabyte);
  const u64 idle = budget->used();
  Workers workers(4);
  workers.set_budget(budget);
  std::vector<Buffer<char>> blocks(200);
  workers.for_each(blocks.size(), [&](size_t at, unsigned) { blocks[at].resize(5000 * (at + 1)); });
  EXPECT_GE(budget->used(), 5000U * 200 * 201 / 2);
  blocks.clear();
  EXPECT_EQ(budget->used(), idle);
}

TEST(MemoryBudget, ABlockMayOutliveTheOwnersOfItsBudget) {
  Buffer<char> block;
  {
    const auto budget = MemoryBudget::with_limit(10 * kMegabyte);
    const MemoryBudget::Scope scope(*budget);
    block.assign(kMegabyte, 'x');
  }
  const u64 used = MemoryBudget::of_process().used();
  block = Buffer<char>();
  EXPECT_EQ(MemoryBudget::of_process().used(), used);
}

TEST(MemoryBudget, KeptBlocksMakeWayNearTheLimit) {
  recycler::release_all();
  const auto budget = MemoryBudget::with_limit(20 * kMegabyte);
  const MemoryBudget::Scope scope(*budget);
  std::ignore = Buffer<char>(8 * kMegabyte);
#ifndef __SANITIZE_ADDRESS__
  EXPECT_EQ(recycler::kept_bytes(), 8 * kMegabyte);
#endif
  const Buffer<char> large(16 * kMegabyte);
  EXPECT_EQ(recycler::kept_bytes(), 0U);
}

TEST(MemoryBudget, TheDefaultIsMostOfTheMachine) {
  EXPECT_EQ(Workers(1).budget().limit(), machine_memory() / 5 * 4);
}

std::optional<u64> limit_among(std::initializer_list<std::pair<const char*, const char*>> files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(testing::TempDir()) / ("cgroups-" + std::to_string(getpid()));
  for (const auto& [path, text] : files) {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }
  const std::optional<u64> limit = container_memory(root.string());
  fs::remove_all(root);
  return limit;
}

TEST(ContainerMemory, IsTheLeastLimitAboveTheProcess) {
  EXPECT_EQ(limit_among({{"proc/self/cgroup", "0::/a/b"},
                         {"sys/fs/cgroup/a/b/memory.max", "max"},
                         {"sys/fs/cgroup/a/memory.max", "2000"},
                         {"sys/fs/cgroup/memory.max", "3000"}}),
            2000U);
  EXPECT_EQ(limit_among({{"proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/unseen"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1000"}}),
            1000U);
  EXPECT_EQ(limit_among({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/memory.max", "max"}}),
            std::nullopt);
}

}  // namespace
}  // namespace sluice
