#include "cpu/simd.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/piece_finder.h"
#include "storage/codes.h"

namespace sluice::cpu {
namespace {

using Words = std::vector<u32>;

constexpr std::array<u32, 6> kCounts = {1, 7, 64, 65, kBatchRows - 1, kBatchRows};

bool is_marked(const Mask& mask, u32 row) { return ((mask[row / 64] >> (row % 64)) & 1) != 0; }

Words first(const BatchArray<u32>& words, size_t count) {
  return {words.data(), words.data() + count};
}

// Runs on one instruction set. One that was not compiled gives way to the portable loops.
class Simd : public testing::TestWithParam<i64> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  template <typename T>
  BatchArray<T> draw(u64 bits = ~u64{0}) {
    BatchArray<T> values;
    for (T& value : values) value = static_cast<T>(random_() & bits);
    return values;
  }

  Mask draw_mask(u32 count) {
    Mask mask{};
    for (u32 row = 0; row < count; ++row) mask[row / 64] |= (random_() & 1) << (row % 64);
    return mask;
  }

 private:
  std::mt19937_64 random_{static_cast<u64>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Targets, Simd, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Simd, MarksARangeOfCodes) {
  for (const unsigned width : {1, 2, 4, 8}) {
    with_code_type(width, [&]<typename Code>(Code) {
      for (const u32 count : kCounts) {
        const auto codes = draw<Code>();
        const auto [low, high] = std::minmax(codes[0], codes[count / 2]);
        Mask mask{};
        simd::mark_range({codes.data(), width, count}, low, high - low, mask);
        for (u32 row = 0; row < count; ++row) {
          ASSERT_EQ(is_marked(mask, row), low <= codes[row] && codes[row] <= high) << width;
        }
      }
    });
  }
}

TEST_P(Simd, MarksTheMembersOfASet) {
  const auto words = draw<u32>();
  for (const unsigned width : {1, 2, 4}) {
    with_code_type(width, [&]<typename Code>(Code) {
      const auto codes = draw<Code>((32 * kBatchRows) - 1);
      Mask mask{};
      simd::mark_members({codes.data(), width, kBatchRows - 1}, words.data(), mask);
      for (u32 row = 0; row < kBatchRows - 1; ++row)
        ASSERT_EQ(is_marked(mask, row), ((words[codes[row] / 32] >> (codes[row] % 32)) & 1) != 0);
    });
  }
}

TEST_P(Simd, ListsAndWidensMarkedRows) {
  for (const u32 count : kCounts) {
    const Mask mask = draw_mask(count);
    Words rows;
    for (u32 row = 0; row < count; ++row) {
      if (is_marked(mask, row)) rows.push_back(row);
    }
    BatchArray<u32> out{};
    simd::list_marked(mask, 0, out.data());
    ASSERT_EQ(first(out, simd::count_marked(mask)), rows);
    for (const unsigned width : {1, 2, 4}) {
      with_code_type(width, [&]<typename Code>(Code) {
        const auto codes = draw<Code>();
        simd::widen({codes.data(), width, count}, nullptr, out.data());
        ASSERT_EQ(first(out, count), Words(codes.data(), codes.data() + count));
        simd::widen({codes.data(), width, count}, &mask, out.data());
        for (size_t i = 0; i < rows.size(); ++i) ASSERT_EQ(out[i], codes[rows[i]]);
      });
    }
  }
}

TEST_P(Simd, FindsPiecesAndLooksThemUp) {
  const auto table = draw<u16>();
  Codes entries(sizeof(u16), static_cast<u32>(table.size()));
  std::ranges::copy(table, entries.data<u16>());
  const auto check = [&](const auto& codes, u32 count) {
    std::vector<u64> edges(codes.data(), codes.data() + (count / 2) + 1);
    edges[0] = 0;
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    BatchArray<u32> out{};
    if (!simd::find_few_pieces(edges, codes.data(), count, out.data()))
      PieceFinder(edges).find(std::span(codes).first(count), out.data());
    simd::look_up(entries, out.data(), count);
    for (u32 row = 0; row < count; ++row) {
      ASSERT_EQ(out[row], table[std::ranges::upper_bound(edges, codes[row]) - edges.begin() - 1]);
    }
  };
  for (const u32 count : kCounts) {
    check(draw<u32>(), count);
    check(draw<u64>(), count);
    check(draw<u64>(0xf0000000000000ff), count);
    check(draw<u64>(0x803fffffffffffff), count);
    check(draw<u32>(0x80000fff), count);
  }
}

TEST_P(Simd, CombinesWords) {
  for (const u32 count : kCounts) {
    const auto words = draw<u32>();
    EXPECT_EQ(simd::sum(words.data(), count),
              std::accumulate(words.data(), words.data() + count, u64{0}));
    EXPECT_EQ(simd::max(words.data(), count), std::ranges::max(first(words, count)));
    const auto digits = draw<u32>(0xff);
    auto slots = words;
    simd::append_digit(slots.data(), 257, digits.data(), count, slots.data());
    for (u32 row = 0; row < count; ++row) ASSERT_EQ(slots[row], (words[row] * 257) + digits[row]);
  }
}

}  // namespace
}  // namespace sluice::cpu
