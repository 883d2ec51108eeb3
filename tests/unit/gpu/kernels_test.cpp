#include <gtest/gtest.h>

#include "gpu/kernels/group_kernel.h"
#include "gpu/kernels/select_kernels.h"
#include "support/sample.h"

namespace sluice::gpu {
namespace {

// What WebGPU promises of every adapter.
constexpr Limits kPortable{.compute_units = 8};
constexpr Limits kLarge{.compute_units = 132,
                        .workgroup_threads = 1024,
                        .workgroup_bytes = 227 << 10,
                        .f64 = true,
                        .wide_atomics = true};

const Sample& sample() {
  const auto up_to = [](i128 last) { return integers(TypeId::BigInt, {0, 1, last}); };
  static const Sample kSample({{"few", up_to(9)},
                               {"some_more", up_to(300)},
                               {"many", up_to(100'000)},
                               {"wide", up_to(i128{1} << 50)},
                               {"x", reals(TypeId::Double, {-0.1, 0.5, 77.7})},
                               {"secret", Vector::of_text("hidden").repeat(0, 3)}});
  return kSample;
}

KernelCall group_kernel(const std::string& sql, const Limits& limits) {
  const physical::GroupProgram program = sample().grouping(sql);
  return write_group_kernel(program, strategies_for(program, {}, limits).front(), limits);
}

bool mentions(const KernelCall& call, std::string_view word) {
  return call.source.body.find(word) != std::string::npos;
}

void expect_portable(const KernelCall& call) {
  EXPECT_LE(call.source.threads, kPortable.workgroup_threads);
  EXPECT_LE(4 * call.source.workgroup_words(), kPortable.workgroup_bytes);
  EXPECT_LE(call.source.bindings.size(), kPortable.bindings);
  for (const char* word : {"sqrt", "fmod", "subgroup_", "atomic_max64", "atomic_load64"}) {
    EXPECT_FALSE(mentions(call, word)) << word;
  }
}

TEST(Strategy, SplitsAHashTableThatOutgrowsABuffer) {
  constexpr u32 kRows = u32{1} << 30;
  GroupStrategy strategy =
      strategies_for(sample().grouping("select count(*) from t group by wide"), {}, kPortable)
          .front();
  std::vector<GroupStrategy> next = {strategy};
  while (next.size() == 1) next = after_overflow(next.front(), kRows, kPortable);
  for (u32 index = 0; index < next.size(); ++index) {
    EXPECT_LE(4 * next[index].table_words(), kPortable.buffer_bytes);
    EXPECT_EQ(next[index].partition.index, index);
    EXPECT_EQ(next[index].partition.count, next.size());
  }
}

TEST(Kernels, SumAndBinStoredFloatsWithinPortableLimits) {
  for (const char* keys : {"all", "few", "some_more", "many", "wide, x", "floor((x - 1) / 0.7)"}) {
    SCOPED_TRACE(keys);
    expect_portable(group_kernel(
        fmt::format("select sum(x), avg(wide), min(many) from t where x > 0.2 group by {}", keys),
        kPortable));
  }
}

TEST(Kernels, SelectWithinPortableLimits) {
  const physical::SelectProgram program =
      sample().selection("select * from t where few <> 1 order by x desc limit 1");
  ASSERT_FALSE(program.rank.empty());
  expect_portable(write_best_rank_kernel(program, {}, kMostShares, kPortable));
  expect_portable(write_mark_kernel(program, std::array{5U}, kPortable));
  expect_portable(write_offsets_kernel(program.scan, kPortable));
  expect_portable(write_scatter_kernel(program.scan, 0, 1, kPortable));
}

// A stored float is compared and binned by its code, so no row pays for arithmetic on bits.
TEST(Kernels, BinStoredFloatsWithoutFloatArithmetic) {
  const KernelCall call =
      group_kernel("select sum(x) from t where x > 0.2 group by floor((x - 1) / 0.7)", kPortable);
  EXPECT_FALSE(mentions(call, "real_"));
}

TEST(Kernels, HoldNoNameOrLiteralOfTheQuery) {
  const auto kernel = [](const char* text, int number) {
    return group_kernel(
        fmt::format("select sum(x * few + {1}) as alias from t where secret = '{0}' "
                    "and many + few < {1} group by secret",
                    text, number),
        kLarge);
  };
  const KernelCall call = kernel("hidden", 987'653);
  for (const char* word : {"secret", "hidden", "alias", "987653"}) {
    EXPECT_FALSE(mentions(call, word)) << word;
  }
  const KernelCall other = kernel("*/ }", 987'001);
  EXPECT_TRUE(call.source == other.source);
  EXPECT_NE(call.parameters, other.parameters);
}

}  // namespace
}  // namespace sluice::gpu
