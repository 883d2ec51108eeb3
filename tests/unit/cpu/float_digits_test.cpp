#include "cpu/float_digits.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "base/vectorised.h"

namespace sluice::cpu {
namespace {

constexpr u32 kCutRows = kBatchRows - 1;

class FloatDigitsOn : public testing::TestWithParam<VectorUnit> {
 protected:
  void SetUp() override { vector_unit = std::min(GetParam(), best_); }
  void TearDown() override { vector_unit = best_; }

  // Multiples of 2^low with up to 53 bits, shifted by less than `spread`.
  std::vector<double> draw(int low, u32 spread) {
    std::vector<double> values{0.0, -0.0, NAN, -INFINITY};
    values.resize(kCutRows);
    for (u32 row = 4; row < kCutRows; ++row) {
      const i64 bits = static_cast<i64>(random_()) >> (11 + (row % 53));
      values[row] = std::ldexp(static_cast<double>(bits), low + static_cast<int>(row % spread));
    }
    return values;
  }

 private:
  VectorUnit best_ = vector_unit;
  std::mt19937_64 random_{static_cast<u64>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Units, FloatDigitsOn,
                         testing::Values(VectorUnit::Baseline, VectorUnit::Avx2,
                                         VectorUnit::Avx512));

i128 units_of(double value, int low) {
  return std::isfinite(value) ? static_cast<i128>(std::ldexp(value, -low)) : 0;
}

using Digits = std::array<u64, 4>;

i128 number_of(const Digits& digits) {
  u128 number = 0;
  for (size_t place = 0; place < digits.size(); ++place)
    number += static_cast<u128>(i128{static_cast<i64>(digits[place])}) << (32 * place);
  return static_cast<i128>(number);
}

// Row by row, and as a total.
void expect_digits(std::span<const Units> parts, const std::function<i128(u32)>& expected) {
  std::array<const u64*, 4> by_row{};
  std::array<Buffer<u64>, 4> store;
  Digits totals{};
  for (const Units& part : parts) {
    cut_digits(part, by_row, store);
    add_up_digits(part, totals);
  }
  i128 total = 0;
  for (u32 row = 0; row < kCutRows; ++row) {
    Digits own{};
    for (size_t place = 0; place < own.size(); ++place) {
      if (by_row[place] != nullptr) own[place] = by_row[place][row];
      ASSERT_LE(magnitude(static_cast<i64>(own[place])), u128{3} << 31);
    }
    ASSERT_EQ(number_of(own), expected(row)) << row;
    total += expected(row);
  }
  EXPECT_EQ(number_of(totals), total);
}

TEST_P(FloatDigitsOn, AddUpToEachValueThatCounts) {
  for (const int low : {-1074, -40, 900}) {
    const std::vector<double> values = draw(low, 61);
    BatchArray<u32> counts{};
    for (u32 row = 0; row < kCutRows; ++row) counts[row] = row % 7 == 6 ? 0 : ~u32{0};
    Units units{};
    units.read(values, low, counts.data());
    expect_digits({&units, 1},
                  [&](u32 row) { return counts[row] == 0 ? 0 : units_of(values[row], low); });
  }
}

TEST_P(FloatDigitsOn, AddUpToEachExactProduct) {
  const std::vector<double> a = draw(-1074, 5);
  const std::vector<double> b = draw(900, 7);
  std::array<Units, 2> factors{};
  factors[0].read(a, -1074, nullptr);
  factors[1].read(b, 900, nullptr);
  std::array<Units, 2> parts{};
  parts[0].multiply(factors[0], factors[1], parts[1]);
  expect_digits(parts, [&](u32 row) { return units_of(a[row], -1074) * units_of(b[row], 900); });
}

}  // namespace
}  // namespace sluice::cpu
