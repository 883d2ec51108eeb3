#include "physical/merge/exact_sums.h"

#include <gtest/gtest.h>

#include <cmath>

namespace sluice::physical {
namespace {

// The sum of value * 2^exponent over the terms, in the second of two groups.
ExactSums sum_of(std::initializer_list<std::pair<i128, int>> terms) {
  ExactSums sums;
  sums.resize(2);
  for (const auto& [value, exponent] : terms) {
    sums.cover(exponent, exponent + bits_in(magnitude(value)));
    sums.add(1, value, exponent);
  }
  return sums;
}

double total(std::initializer_list<std::pair<i128, int>> terms) {
  return sum_of(terms).quotient(1, 1, 0);
}

TEST(ExactSums, RoundTiesToEvenUnlessAnythingLiesBelow) {
  EXPECT_EQ(total({{1, 53}, {1, 0}}), 0x1p53);
  EXPECT_EQ(total({{1, 53}, {3, 0}}), 0x1p53 + 4);
  EXPECT_EQ(total({{1, 53}, {1, 0}, {1, -1074}}), 0x1p53 + 2);
  EXPECT_EQ(total({{-1, 53}, {-3, 0}, {1, -1074}}), -0x1p53 - 2);
}

TEST(ExactSums, SpanEveryDouble) {
  EXPECT_EQ(total({{1, 1023}, {1, 1023}, {-1, -1074}, {-2, 1023}}), -0x1p-1074);
  EXPECT_EQ(total({{1, 1024}, {-1, 970}}), INFINITY);
  EXPECT_EQ(total({{1, 1024}, {-1, 970}, {-1, 0}}), 0x1.fffffffffffffp1023);
}

TEST(ExactSums, RoundAQuotientOnce) {
  EXPECT_EQ(sum_of({{3, -1074}}).quotient(1, 2, 0), 0x2p-1074);
  EXPECT_EQ(sum_of({{1, -1074}}).quotient(1, 2, 0), 0);
  EXPECT_EQ(sum_of({{3, 53}, {3, 0}}).quotient(1, 3, 0), 0x1p53);
  EXPECT_EQ(sum_of({{-21, 0}}).quotient(1, 7, 38), -3e-38);
}

TEST(ExactSums, OverflowOnlyIfTheTotalDoes) {
  EXPECT_TRUE(sum_of({{kMaxI128, 0}, {kMaxI128, 0}, {kMinI128, 0}}).integer(1) == kMaxI128 - 1);
  EXPECT_FALSE(sum_of({{kMaxI128, 0}, {1, 0}}).integer(1));
  EXPECT_FALSE(sum_of({{kMinI128, 0}, {-1, 0}}).integer(1));
}

}  // namespace
}  // namespace sluice::physical
