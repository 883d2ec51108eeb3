#include "storage/encode/encode.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>
#include <set>

#include "storage/encode/column_builder.h"
#include "support/vectors.h"

namespace sluice {
namespace {

constexpr Type kBigInt = TypeId::BigInt;
constexpr auto kNull = std::nullopt;
using Limits = std::numeric_limits<double>;

ColumnPtr encoded(const Vector& values) {
  Workers workers(1);
  return encode_column(values, workers);
}

Vector texts(std::initializer_list<const char*> words) {
  Vector result(TypeId::Text, 0);
  for (const char* word : words) {
    result.append(word != nullptr ? Vector::of_text(word) : Vector::nulls(TypeId::Text, 1));
  }
  return result;
}

void expect_holds(const Column& column, const Vector& values) {
  ASSERT_EQ(column.rows(), values.size());
  const Vector decoded = column.decode(0, column.rows());
  for (size_t row = 0; row < values.size(); ++row) {
    EXPECT_TRUE(identical(decoded, row, values, row)) << values.type().name() << " row " << row;
  }
}

TEST(Encode, KeepsEveryValueWhereverThePiecesAreCut) {
  Workers workers(3);
  for (const Vector& values :
       {integers(kBigInt, {kNull, kNull, 70, 10, 40, 41, -1000, kNull}),
        integers(kBigInt, {INT64_MAX, INT64_MIN, INT64_MIN + 1, kNull, INT64_MIN + 2, 0}),
        integers(TypeId::UBigInt, {UINT64_MAX, 0, 1, kNull}),
        integers(TypeId::HugeInt, {5, 6, kMaxI128, kNull, kMinI128, 5}),
        reals(TypeId::Double, {0.0, -0.0, Limits::quiet_NaN(), -Limits::infinity(), 5e-324}),
        reals(TypeId::Float, {1.5, 3.0, -0.0, Limits::infinity(), Limits::quiet_NaN()}),
        texts({nullptr, "b", "", "a", nullptr, "é", "b"})}) {
    expect_holds(*encoded(values), values);
    for (size_t cut = 1; cut < values.size(); ++cut) {
      const std::vector pieces = {encoded(values.slice(0, cut)),
                                  encoded(values.slice(cut, values.size() - cut))};
      expect_holds(*concatenate(pieces, workers), values);
    }
  }
}

// Few letters and a shared start make long ties, and zeros look like a key's padding.
Vector tied_texts(size_t rows, size_t longest) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  Vector values(TypeId::Text, rows);
  for (size_t row = 0; row < rows; ++row) {
    std::string text(random() % 3 * 7, 'a');
    for (size_t left = random() % (longest + 1); left != 0; --left) text += "\0a\xff"[random() % 3];
    values.values<std::string_view>()[row] = values.store(text);
    if (random() % 50 == 0) values.set_state(row, State::Null);
  }
  return values;
}

TEST(Encode, JoinsLargeDictionariesInOrder) {
  Workers workers(3);
  for (const size_t longest : {2, 20}) {
    const Vector values = tied_texts(60'000, longest);
    std::set<std::string_view> distinct;
    for (size_t row = 0; row < values.size(); ++row) {
      if (values.valid(row)) distinct.insert(values.values<std::string_view>()[row]);
    }
    for (const size_t rows : {20, 20'000, 60'000}) {
      std::vector<ColumnPtr> pieces;
      for (size_t first = 0; first < values.size(); first += rows) {
        pieces.push_back(encoded(values.slice(first, rows)));
      }
      const ColumnPtr joined = concatenate(pieces, workers);
      pieces.clear();
      expect_holds(*joined, values);
      EXPECT_TRUE(
          std::ranges::equal(joined->encoding().dictionary->values<std::string_view>(), distinct));
    }
  }
}

TEST(Encode, ABuilderGivesWhatEncodingAtOnceWould) {
  Workers workers(2);
  const std::vector<i32> indices = {2, -1, 0, 2};
  for (const Vector& entries :
       {integers(kBigInt, {70, -1, 10}), reals(TypeId::Double, {1.5, 1e-300, 3.0}),
        reals(TypeId::Double, {-Limits::quiet_NaN(), 7, -Limits::infinity()}),
        reals(TypeId::Double, {-0.0, 7, 0.1}), texts({"b", "unused", ""})}) {
    Vector values = entries.take(std::vector<u32>{0, 2, 2, 0, 0, 2});
    values.set_state(3, State::Null);
    const auto builder = make_column_builder(entries.type(), std::vector<u32>{1, 5}, workers);
    builder->add({.part = 1, .thread = 0}, values.slice(1, 1));
    builder->add({.part = 0, .thread = 1}, values.slice(0, 1));
    builder->add({.part = 1, .thread = 0}, entries, indices);
    const ColumnPtr built = builder->finish();
    expect_holds(*built, values);
    const auto figures = [](const Column& column) {
      const Encoding& encoding = column.encoding();
      return std::tuple(encoding.stride, encoding.max_code, encoding.null_code,
                        column.exponents().low, column.exponents().high,
                        column.exponents().negative_zero);
    };
    EXPECT_EQ(figures(*built), figures(*encoded(values)));
  }
}

TEST(Encode, FindsAnyStrideAndWindow) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const u64 stride = 1 + (random() >> (5 + (random() % 59)));
    const auto base = static_cast<i64>(random()) / 4;
    const std::vector<i128> steps = {6, 0, 12, 4, 9};
    const Vector values =
        integers(kBigInt, steps.size(), [&](size_t row) { return base + (steps[row] * stride); });
    const ColumnPtr column = encoded(values);
    ASSERT_EQ(column->encoding().stride, stride);
    expect_holds(*column, values);

    const auto real = std::bit_cast<double>(random() >> (random() % 64) << (random() % 64));
    ExponentRange expected;
    expected.include(real);
    const ExponentRange found = exponents_of(reals(TypeId::Double, {real}));
    ASSERT_EQ(std::tie(found.low, found.high, found.non_finite),
              std::tie(expected.low, expected.high, expected.non_finite));
  }
}

TEST(Encode, TakesTheNarrowestWidthWithRoomForNull) {
  for (const unsigned width : {1, 2, 4}) {
    const i128 last = (i128{1} << (8 * width)) - 8;
    EXPECT_EQ(encoded(integers(kBigInt, {-7, -6, last}))->codes().width(), width);
    EXPECT_EQ(encoded(integers(kBigInt, {-7, -6, last + 1}))->codes().width(), 2 * width);
    EXPECT_EQ(encoded(integers(kBigInt, {-7, -6, last, kNull}))->codes().width(), 2 * width);
  }
}

TEST(Encode, FindsTheStrideThatAllPiecesShare) {
  Workers workers(1);
  const std::vector pieces = {encoded(integers(kBigInt, {1005, 6005, 3005})),
                              encoded(integers(kBigInt, {-595}))};
  EXPECT_EQ(pieces[0]->encoding().stride, 1000);
  const ColumnPtr joined = concatenate(pieces, workers);
  EXPECT_EQ(joined->encoding().stride, 200);
  EXPECT_EQ(joined->encoding().max_code, 33);
}

TEST(Encode, SortsADictionaryAndDropsEntriesThatNoRowUses) {
  Workers workers(1);
  const std::vector<i32> indices = {3, -1, 0, 2, 4};
  const ColumnPtr column =
      encode_column(texts({"z", "unused", nullptr, "a", "z"}), indices, workers);
  expect_holds(*column, texts({"a", nullptr, "z", nullptr, "z"}));
  EXPECT_EQ(column->encoding().max_code, 1);
  EXPECT_EQ(column->codes().data<u8>()[0], 0);
}

TEST(Statistics, ZonesLeaveOutNulls) {
  const ColumnPtr column = encoded(integers(kBigInt, (2 * kRowGroupRows) + 2, [](size_t row) {
    return row == 0 || row / kRowGroupRows == 1 ? kNull : std::optional(row);
  }));
  const auto zones = column->zones();
  ASSERT_EQ(zones.size(), 3);
  EXPECT_EQ(std::tie(zones[0].min, zones[0].max, zones[0].nulls), std::tuple(0, 16382, 1));
  EXPECT_GT(zones[1].min, zones[1].max);
  EXPECT_EQ(std::tie(zones[2].min, zones[2].max, zones[2].nulls), std::tuple(32767, 32768, 0));
  EXPECT_EQ(column->nulls(), kRowGroupRows + 1);
}

TEST(Statistics, TheWindowSpansTheBitsInUse) {
  const ExponentRange exponents = encoded(reals(TypeId::Double, {0.375, -8, -0.0}))->exponents();
  EXPECT_EQ(std::tie(exponents.low, exponents.high), std::tuple(-3, 4));
  EXPECT_TRUE(exponents.negative_zero);
  EXPECT_FALSE(exponents.non_finite);
}

TEST(Statistics, TheDistributionFindsAHotValueAndTheMedian) {
  Workers workers(2);
  const ColumnPtr column =
      encoded(integers(kBigInt, 1000, [](size_t row) { return row < 250 ? 0 : row; }));
  const Distribution& distribution = column->distribution(workers);
  EXPECT_EQ(distribution.distinct, 751);
  EXPECT_EQ(distribution.frequent.front().code, 0);
  EXPECT_EQ(distribution.frequent.front().share, 0.25);
  EXPECT_EQ(distribution.quantiles.at(Distribution::kBuckets / 2), 499);
  EXPECT_EQ(distribution.quantiles.back(), 999);
  EXPECT_EQ(distribution.mean_run_length, 1000.0 / 751);
}

TEST(Exponents, OfAVectorAreThoseOfEachValidValue) {
  std::mt19937_64 random(7);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  const std::array odd = {0.0, -0.0, Limits::denorm_min(), Limits::infinity(), Limits::max(), 1.0};
  for (int round = 0; round < 500; ++round) {
    Vector values(TypeId::Double, 1 + (random() % 70));
    ExponentRange expected;
    for (size_t row = 0; row < values.size(); ++row) {
      const u64 bits = random();
      double& value = values.values<double>()[row];
      value = random() % 40 == 0 ? odd.at(bits % odd.size())
                                 : std::bit_cast<double>(bits & (~u64{0} << (random() % 56)));
      round % 2 == 1 && random() % 3 == 0 ? values.set_state(row, State::Null)
                                          : expected.include(value);
    }
    const auto parts = [](const ExponentRange& own) {
      return std::tuple(own.low, own.high, own.gap, own.non_finite, own.negative_zero);
    };
    EXPECT_EQ(parts(exponents_of(values)), parts(expected));
  }
}

}  // namespace
}  // namespace sluice
