#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "physical/steps.h"
#include "support/sample.h"

namespace sluice::physical {
namespace {

using RowGroups = std::vector<u32>;

// Compares each piece's ends, and a code between them, with the value that the piece stands for.
void expect_exact_steps(const Vector& values, std::initializer_list<const char*> texts) {
  const Sample sample({{"x", values}});
  const Encoding& encoding = sample.segment.columns[0]->encoding();
  std::mt19937_64 random(values.size());
  for (const char* text : texts) {
    const ExprPtr expr = sample.expr(text);
    const auto edges = find_edges(expr, *sample.segment.columns[0]);
    ASSERT_TRUE(edges) << text;
    for (size_t piece = 0; piece < edges->size(); ++piece) {
      const u64 first = (*edges)[piece];
      const u64 last = piece + 1 < edges->size() ? (*edges)[piece + 1] - 1 : encoding.max_code;
      const std::array codes = {first, first + (random() % (last - first + 1)), last};
      const Vector found = evaluate_at(*expr, encoding, codes);
      ASSERT_TRUE(identical(found, 0, found, 1) && identical(found, 0, found, 2))
          << text << " at code " << first;
    }
  }
}

TEST(Edges, AreExactForFloats) {
  for (const Type type : {TypeId::Float, TypeId::Double}) {
    expect_exact_steps(reals(type, {-3.3, 0.1, 7.7}),
                       {"floor((x - 0.3) / 0.1)", "ceil(x)", "round(-x * 3)", "x::int",
                        "x::decimal(3, 1)", "1 - x <= 0.1", "floor(x) % 2", "x = 0"});
    expect_exact_steps(reals(type, {-INFINITY, 0.1, NAN}), {"-x < 5", "x * 2 <> 1", "x > 'inf'"});
  }
}

TEST(Edges, AreExactForIntegersAndTimes) {
  expect_exact_steps(integers(TypeId::BigInt, {INT64_MIN, 1, 2, INT64_MAX}),
                     {"x // 1000000000000000000", "x > 9007199254740993", "floor(x / 1e18)",
                      "x between -1 and 1", "x <> 9223372036854775807"});
  expect_exact_steps(
      integers(TypeId::Timestamp, {-9'000'000'000'001, 0, 9'000'000'000'000}),
      {"date_trunc('week', x)", "x::date", "extract(quarter from x)", "extract(dow from x)"});
}

TEST(Edges, AreNotClaimedWithoutProof) {
  const Sample sample({{"x", integers(TypeId::BigInt, {0, 5, (i128{1} << 40) + 1})}});
  // The last fails for 5, between two ends that succeed and agree.
  for (const char* text : {"x % 7 = 0", "x * x > 4", "x // 2", "(x * 1e300)::float >= 0"}) {
    EXPECT_FALSE(find_edges(sample.expr(text), *sample.segment.columns[0])) << text;
  }
}

TEST(Edges, AreNotSoughtThroughManyLevels) {
  const Sample sample({{"x", integers(TypeId::BigInt, {0, 1, i128{1} << 40})}});
  std::string text = "x";
  for (int level = 0; level < 40; ++level) text += " // 2";
  EXPECT_FALSE(find_edges(sample.expr(text), *sample.segment.columns[0]));
}

TEST(Keys, TwoEndsOfABarFoldIntoOne) {
  const Sample sample({{"x", reals(TypeId::Double, {0.1, 33.3, 99.9})}});
  const GroupProgram bars = sample.grouping(
      "select 10 * floor(x / 10), 10 * (floor(x / 10) + 1), count(*) from t group by all");
  EXPECT_EQ(bars.keys.size(), 1);
  EXPECT_EQ(bars.slots(1000), 10);
  const char* const unrelated = "select floor(x / 10), floor(x / 7), count(*) from t group by all";
  EXPECT_EQ(sample.grouping(unrelated).keys.size(), 2);
}

TEST(RowGroupSkipping, KeepsJustThoseThatMayMatter) {
  // Row group g holds only the value g, but the third is all NULL.
  const Sample sample({{"x", integers(TypeId::Integer, 5 * kRowGroupRows, [](size_t row) {
                          const size_t group = row / kRowGroupRows;
                          return group == 2 ? std::nullopt : std::optional(group);
                        })}});
  const auto kept = [&](const std::string& clause) {
    return sample.selection("select x from t " + clause).scan.row_groups;
  };
  EXPECT_EQ(kept("where x between 1 and 3"), RowGroups({1, 3}));
  EXPECT_EQ(kept("where x <> 1"), RowGroups({0, 3, 4}));
  EXPECT_EQ(kept("where x is distinct from 1"), RowGroups({0, 2, 3, 4}));
  EXPECT_EQ(kept("where x is null"), RowGroups({2}));
  EXPECT_EQ(kept("where x > 4"), RowGroups());
  EXPECT_EQ(kept("order by x desc limit 2"), RowGroups({3, 4}));
  EXPECT_EQ(kept("order by x nulls first limit 2"), RowGroups({0, 2}));
}

}  // namespace
}  // namespace sluice::physical
