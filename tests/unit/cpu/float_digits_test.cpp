#include "cpu/float_digits.h"

#include <gtest/gtest.h>

#include <cmath>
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
  FloatDigits::Units draw(int low, u32 spread) {
    FloatDigits::Units values{0.0, -0.0, NAN, -INFINITY};
    for (u32 row = 4; row < kBatchRows; ++row) {
      const i64 bits = static_cast<i64>(random_()) >> (11 + (row % 53));
      values[row] = std::ldexp(static_cast<double>(bits), low + static_cast<int>(row % spread));
    }
    return values;
  }

 private:
  VectorUnit best_ = vector_unit;
  std::mt19937_64 random_{1};
};

INSTANTIATE_TEST_SUITE_P(Units, FloatDigitsOn,
                         testing::Values(VectorUnit::Baseline, VectorUnit::Avx2, VectorUnit::Avx512));

i128 units_of(double value, int low) {
  return std::isfinite(value) ? static_cast<i128>(std::ldexp(value, -low)) : 0;
}

i128 number_of(std::span<const u64* const> digits, u32 row) {
  u128 number = 0;
  for (size_t place = 0; place < digits.size(); ++place) {
    const i128 digit = digits[place] == nullptr ? 0 : static_cast<i64>(digits[place][row]);
    EXPECT_LE(magnitude(digit), u128{3} << 31);
    number += static_cast<u128>(digit) << (32 * place);
  }
  return static_cast<i128>(number);
}

TEST_P(FloatDigitsOn, AddUpToEachValueThatCounts) {
  for (const int low : {-1074, -40, 900}) {
    const FloatDigits::Units values = draw(low, 43);
    BatchArray<u32> counts{};
    for (u32 row = 0; row < kCutRows; ++row) counts[row] = row % 7 == 6 ? 0 : ~u32{0};
    FloatDigits::Units units = values;
    FloatDigits::to_units(units, kCutRows, low, counts.data());
    FloatDigits cutter;
    std::array<const u64*, 4> digits{};
    cutter.cut(units, kCutRows, digits);
    EXPECT_EQ(digits[3], nullptr);
    for (u32 row = 0; row < kCutRows; ++row)
      ASSERT_EQ(number_of(digits, row), counts[row] == 0 ? 0 : units_of(values[row], low)) << row;
  }
}

TEST_P(FloatDigitsOn, AddUpToEachExactProduct) {
  const FloatDigits::Units a = draw(-1074, 9);
  const FloatDigits::Units b = draw(900, 11);
  std::array units = {a, b};
  FloatDigits::to_units(units[0], kCutRows, -1074, nullptr);
  FloatDigits::to_units(units[1], kCutRows, 900, nullptr);
  FloatDigits cutter;
  std::array<const u64*, 4> digits{};
  cutter.cut_products(units[0], units[1], kCutRows, digits);
  for (u32 row = 0; row < kCutRows; ++row)
    ASSERT_EQ(number_of(digits, row), units_of(a[row], -1074) * units_of(b[row], 900)) << row;
}

}  // namespace
}  // namespace sluice::cpu
