#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <random>

#include "gpu/relations/arrays.h"
#include "gpu/relations/sort.h"
#include "support/devices.h"

namespace sluice::gpu {
namespace {

class Relations : public DeviceTest {
 protected:
  using Words = std::vector<u32>;

  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) gpu = std::make_unique<Gpu>(adapter, std::nullopt, 1);
  }

  HeapArray upload(const Words& words) {
    HeapArray array = gpu->allocate(words.size());
    gpu->write(array, words);
    return array;
  }

  Words download(const HeapArray& array, size_t count) {
    Words words(count);
    if (count != 0) run_to_end(gpu->read({{Scratch::Heap, array->first, words}}));
    return words;
  }

  Words random_words(size_t count, u32 most) {
    Words words(count);
    for (u32& word : words) word = static_cast<u32>(random() % (u64{most} + 1));
    return words;
  }

  void expect_sorts(u32 count, int bits, bool has_values, const std::function<u64(u32)>& key_at) {
    SCOPED_TRACE(testing::Message() << count << " keys of " << bits << " bits");
    std::vector<std::pair<u64, u32>> items(count);
    for (u32 i = 0; i < count; ++i)
      items[i] = {bits == 0 ? 0 : key_at(i) & (~u64{0} >> (64 - bits)), has_values ? ~i * 7 : i};
    const auto words_of = [&] {
      std::pair<Words, Words> words;
      for (const auto& [key, value] : items) {
        words.first.push_back(static_cast<u32>(key));
        if (bits > 32) words.first.push_back(static_cast<u32>(key >> 32));
        words.second.push_back(value);
      }
      return words;
    };
    const auto [keys, values] = words_of();
    const SortItems sorted = run_to_end(
        sort_items({upload(keys), has_values ? upload(values) : nullptr, count, bits}, *gpu));
    std::ranges::stable_sort(items, {}, &std::pair<u64, u32>::first);
    const auto [sorted_keys, sorted_values] = words_of();
    EXPECT_TRUE(download(sorted.keys, keys.size()) == sorted_keys);
    EXPECT_TRUE(download(sorted.values, count) == sorted_values);
  }

  std::unique_ptr<Gpu> gpu;
  std::mt19937_64 random{23};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
};

TEST_P(Relations, SortKeysOfAnyWidthWithTheSameKernels) {
  const auto any = [&](u32) { return random(); };
  expect_sorts(100, 9, false, any);
  const u64 kernels = gpu->kernels_loaded();
  for (const int bits : {1, 8, 20, 32, 33, 48, 64}) expect_sorts(4001, bits, bits % 3 == 0, any);
  for (const u32 count : {2U, 2816U, 2817U, 3839U, 3840U}) expect_sorts(count, 12, true, any);
  EXPECT_EQ(gpu->kernels_loaded(), kernels);
  expect_sorts(0, 20, false, any);
  expect_sorts(1, 64, false, any);
  expect_sorts(300, 0, false, any);
}

TEST_P(Relations, SortWideKeysThatTieInTheirHighBits) {
  constexpr u32 kCount = 66'000;
  const auto in_runs = [&](u32 runs, u64 lows) {
    return [this, runs, lows](u32) { return ((random() % runs) << 40) | (random() % lows); };
  };
  expect_sorts(kCount, 64, false, in_runs(kCount / 8, 5));
  expect_sorts(kCount, 57, true, in_runs(kCount / 30, 1 << 20));
  expect_sorts(kCount, 48, true, in_runs(3, 1));
  expect_sorts(kCount, 64, false, [](u32 i) { return u64{i} << 30; });
}

TEST_P(Relations, SortSkewedKeysStably) {
  expect_sorts(9000, 16, false, [&](u32) { return random() % 10 == 0 ? random() : 0xffff; });
  expect_sorts(9000, 40, true, [&](u32) { return (random() % 2) << 39; });
  expect_sorts(9000, 14, false, [](u32 i) { return 9000 - i; });
  // Several tiles in a chunk, and several bands of chunks.
  expect_sorts(270'001, 10, false, [&](u32) { return random() >> (random() % 64); });
}

TEST_P(Relations, SortKeysThatAreInOrderOrNearly) {
  for (const int bits : {8, 16, 24, 40, 48}) {
    const auto rising = [bits](u32 i) { return u64{i / 20} << (bits - 8); };
    for (const bool has_values : {false, true}) expect_sorts(5000, bits, has_values, rising);
    expect_sorts(5000, bits, false, [&](u32 i) { return rising(i == 4999 ? 4970 : i); });
  }
}

TEST_P(Relations, FillAndCopyParts) {
  const HeapArray array = run_to_end(zeros(1000, *gpu));
  run_to_end(fill({array, 10}, 300, 5, 3, *gpu));
  run_to_end(copy({array, 600}, {array, 9}, 290, *gpu));
  Words expected(1000);
  for (u32 i = 0; i < 300; ++i) expected[10 + i] = 5 + (3 * i);
  std::copy_n(expected.begin() + 9, 290, expected.begin() + 600);
  EXPECT_EQ(download(array, 1000), expected);
  EXPECT_EQ(run_to_end(read_word({array, 11}, *gpu)), 8U);
}

TEST_P(Relations, SumPrefixes) {
  for (const u32 count : {0U, 1U, 2048U, 2049U, 2'100'000U}) {
    Words words = random_words(count + 1, 1000);
    const HeapArray array = upload(words);
    run_to_end(prefix_sums(array, count, *gpu));
    std::exclusive_scan(words.begin(), words.end(), words.begin(), 0U);
    EXPECT_TRUE(download(array, count + 1) == words) << count;
  }
  const HeapArray large = upload(Words(5001, 1U << 20));
  run_to_end(prefix_sums(large, 5000, *gpu));
  EXPECT_EQ(run_to_end(read_word({large, 5000}, *gpu)), ~0U);
}

TEST_P(Relations, RankBits) {
  for (const u32 bits : {0U, 33U, 200'000U}) {
    Words words = random_words(ranked_words(bits), ~0U);
    const HeapArray bitmap = upload(words);
    run_to_end(rank_bits(bitmap, *gpu));
    u32 earlier = 0;
    for (size_t at = 0; at < words.size(); at += 2) {
      words[at + 1] = earlier;
      earlier += static_cast<u32>(std::popcount(words[at]));
    }
    EXPECT_TRUE(download(bitmap, words.size()) == words) << bits;
  }
}

TEST_P(Relations, KeepTheirWordsAsTheHeapGrows) {
  std::vector<std::pair<HeapArray, Words>> kept;
  for (size_t count = 1000; count < 3'000'000; count *= 3) {
    const HeapArray gap = run_to_end(zeros(count / 2, *gpu));
    Words words = random_words(count, ~0U);
    kept.emplace_back(upload(words), words);
  }
  EXPECT_THROW(std::ignore = gpu->allocate(gpu->limits().buffer_words()), Refusal);
  gpu->end_statement();
  for (const auto& [array, words] : kept) EXPECT_TRUE(download(array, words.size()) == words);
  kept.clear();
  EXPECT_EQ(gpu->allocate(5)->first, 0U);
}

INSTANTIATE_TEST_SUITE_P(, Relations,
                         testing::Values(Backend::Cuda, Backend::WebGpu, Backend::OpenCl),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace sluice::gpu
