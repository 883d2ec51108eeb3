#include "route/estimate.h"

#include <gtest/gtest.h>

#include "support/sample.h"

namespace sluice::route {
namespace {

class Estimates : public testing::Test {
 protected:
  static constexpr size_t kRows = 10'000;

  double density(const std::string& clause) {
    return estimate(sample_.selection("select 1 from t " + clause), &sample_.workers).density;
  }
  physical::Estimate grouped(const std::string& keys) {
    return estimate(sample_.grouping("select count(*) from t group by " + keys), &sample_.workers);
  }

 private:
  Sample sample_{{{"even", integers(TypeId::BigInt, kRows, [](size_t row) { return row % 1000; })},
                  {"wide", integers(TypeId::BigInt, kRows, [](size_t row) { return row * row; })},
                  {"hot", integers(TypeId::BigInt, kRows,
                                   [](size_t row) { return row % 10 == 0 ? row / 10 % 20 : 77; })},
                  {"gaps", integers(TypeId::BigInt, kRows, [](size_t row) {
                     return row % 4 == 0 ? std::nullopt : std::optional(row % 3);
                   })}}};
};

TEST_F(Estimates, InterpolateARange) {
  EXPECT_NEAR(density("where even between 100 and 349"), 0.25, 0.01);
  EXPECT_NEAR(density("where wide < 25000000"), 0.5, 0.01);
  EXPECT_EQ(density("where even > 999"), 0);
}

TEST_F(Estimates, UseKnownFrequenciesAndNulls) {
  EXPECT_NEAR(density("where hot = 77"), 0.9, 1e-9);
  EXPECT_NEAR(density("where hot = 15"), 0.005, 1e-9);
  EXPECT_NEAR(density("where gaps is null"), 0.25, 1e-9);
  EXPECT_NEAR(density("where gaps <> 1"), 0.5, 1e-9);
}

TEST_F(Estimates, AddUpAShortList) {
  EXPECT_NEAR(density("where even in (3, 40, 900)"), 0.003, 1e-9);
  EXPECT_NEAR(
      density("where wide < 1000000 or wide between 16000000 and 25000000 or wide > 81000000"), 0.3,
      0.01);
}

TEST_F(Estimates, TakeColumnsAsIndependent) {
  EXPECT_NEAR(density("where hot = 77 and gaps is null"), 0.225, 1e-9);
  EXPECT_NEAR(density("where hot = 77 or gaps is null"), 0.925, 1e-9);
  EXPECT_NEAR(density("where not (hot = 77 or gaps = 1)"), 0.1 * 0.5, 1e-9);
}

TEST_F(Estimates, KeepEveryRowOfASortKeyThatMayFail) {
  EXPECT_EQ(density("order by sqrt(even + wide) limit 1"), 1);
}

TEST_F(Estimates, CountGroupsAndTheHottest) {
  EXPECT_EQ(grouped("hot").groups, 21);
  EXPECT_EQ(grouped("hot").hottest_share, 0.9);
  EXPECT_EQ(grouped("gaps, even // 100").groups, 40);
  EXPECT_EQ(grouped("wide, even").groups, kRows);
  EXPECT_NEAR(grouped("hot, gaps").hottest_share, 0.25, 0.05);
  EXPECT_NEAR(grouped("even // 250").hottest_share, 0.25, 0.02);
  EXPECT_NEAR(grouped("least(even, 400)").hottest_share, 0.6, 0.03);
}

double combinations(size_t rows, const std::function<size_t(size_t)>& group_of) {
  Sample sample(
      {{"a", integers(TypeId::BigInt, rows, [&](size_t row) { return group_of(row) % 701; })},
       {"b", integers(TypeId::BigInt, rows, [&](size_t row) { return group_of(row) % 709; })}});
  return estimate(sample.grouping("select count(*) from t group by a, b"), &sample.workers).groups;
}

// Each column has about 700 values, so their product says nothing.
TEST(Chao1, FindsKnownCountsOfCombinations) {
  constexpr size_t kRows = 400'000;
  for (const size_t groups : {900, 20'000, 100'000}) {
    const double found = combinations(kRows, [groups](size_t row) { return row * 7919 % groups; });
    EXPECT_NEAR(found / static_cast<double>(groups), 1, 0.3) << groups;
  }
  EXPECT_EQ(combinations(5000, [](size_t row) { return row / 2; }), 2500);
}

TEST(Chao1, IsNotMisledByAHotKey) {
  const double found =
      combinations(400'000, [](size_t row) { return row % 2 == 0 ? 0 : row * 7919 % 60'000; });
  EXPECT_GT(found, 0.7 * 30'001);
  EXPECT_LT(found, 1.3 * 30'001);
}

TEST(Chao1, FindsNoMoreRareKeysThanThereAreRowsForThem) {
  const double found = combinations(400'000, [](size_t row) { return row % 10 == 0 ? row : 1; });
  EXPECT_NEAR(found / 40'001, 1, 0.1);
}

TEST(Histogram, FindsTheRowsOfALongTailNearItsStart) {
  constexpr size_t kRows = 100'000;
  const auto value = [](size_t row) { return kRows * 100 / (row + 1); };
  Sample sample({{"v", integers(TypeId::BigInt, kRows, value)}});
  EXPECT_NEAR(
      estimate(sample.selection("select 1 from t where v >= 100000"), &sample.workers).density,
      0.001, 0.002);
}

TEST(Statistics, AreGuessedUntilSomethingMeasuresThem) {
  Sample sample({{"v", integers(TypeId::BigInt, 1000,
                                [](size_t row) { return row < 900 ? row % 10 : row; })}});
  const physical::SelectProgram program = sample.selection("select 1 from t where v < 500");
  const Estimated guess = estimate(program, nullptr);
  EXPECT_TRUE(guess.guessed);
  EXPECT_NEAR(guess.density, 0.5, 0.02);
  EXPECT_NEAR(estimate(program, &sample.workers).density, 0.9, 0.02);
  EXPECT_FALSE(estimate(program, nullptr).guessed);
}

}  // namespace
}  // namespace sluice::route
