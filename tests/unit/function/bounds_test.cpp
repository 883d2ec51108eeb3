#include "function/bounds.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "function/evaluate.h"
#include "support/sample.h"
#include "types/value_text.h"

namespace sluice {
namespace {

constexpr size_t kRows = 8;
// Each "@" is a smaller expression.
constexpr std::array kShapes = {"@ + @",
                                "@ - @",
                                "@ * @",
                                "@ / @",
                                "@ // @",
                                "@ % @",
                                "-@",
                                "abs(@)",
                                "floor(@)",
                                "ceil(@)",
                                "round(@)",
                                "round(@, 1)",
                                "round(@, -1)",
                                "round(@, -37)",
                                "sqrt(@)",
                                "ln(@)",
                                "pow(@, @)",
                                "pow(@, 2)",
                                "pow(@, 3)",
                                "pow(@, -0.5)",
                                "log2(@)",
                                "log10(@)",
                                "log(@, @)",
                                "exp(@)",
                                "sin(@)",
                                "cos(@)",
                                "tan(@)",
                                "cot(@)",
                                "asin(@)",
                                "acos(@)",
                                "atan(@)",
                                "atan2(@, @)",
                                "least(@, @)",
                                "greatest(@, @)",
                                "coalesce(@, @)",
                                "case when @ < @ then @ end",
                                "@::tinyint",
                                "@::uinteger",
                                "@::bigint",
                                "@::hugeint",
                                "@::float",
                                "@::double",
                                "@::decimal(4, 1)",
                                "@::decimal(38, 10)",
                                "(@ is null)::int",
                                "@::boolean::int"};
constexpr std::array kLeaves = {"i", "j", "u", "m", "f", "d", "e", "3", "-1", "0.3", "1e-300"};

class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  // Of few bits or many, so that bounds are met exactly in some tables and overflow in others.
  Vector exact(Type type) {
    const Interval range = type.range();
    const u64 shift = below(2) == 0 ? 60 + below(4) : below(64);
    const u64 nulls = below(2);
    return integers(type, kRows, [&](size_t row) -> std::optional<i128> {
      if (row < nulls) return std::nullopt;
      return std::clamp<i128>(static_cast<i64>(random_()) >> shift, range.low, range.high);
    });
  }

  Vector real(Type type) {
    constexpr std::array kExponents = {-1080, -540, -152, -55, -3, 0, 9, 74, 460, 970};
    const int exponent = kExponents.at(below(kExponents.size()));
    const u64 shift = below(2) == 0 ? 62 : 10;
    std::vector<double> values(kRows);
    for (double& value : values) {
      value = std::ldexp(static_cast<double>(static_cast<i64>(random_()) >> shift), exponent);
    }
    if (below(8) == 0) values[0] = below(2) == 0 ? NAN : -INFINITY;
    return reals(type, values);
  }

  std::string expression(int depth) {
    if (depth == 0) return kLeaves.at(below(kLeaves.size()));
    std::string text;
    for (const char letter : std::string_view(kShapes.at(below(kShapes.size())))) {
      text += letter == '@' ? "(" + expression(depth - 1) + ")" : std::string{letter};
    }
    return text;
  }

 private:
  u64 below(u64 end) { return random_() % end; }

  std::mt19937_64 random_;
};

bool allows(const ValueBounds& bounds, const Vector& values, size_t row) {
  if (!values.valid(row))
    return values.state(row) == State::Null ? bounds.nullable : bounds.can_fail;
  if (!values.type().is_real())
    return bounds.range.contains({values.integer(row), values.integer(row)});
  ExponentRange own;
  own.include(values.values<double>()[row]);
  const ExponentRange& all = bounds.exponents;
  return own.low >= all.low && own.least() >= all.least() && own.high <= all.high &&
         own.non_finite <= all.non_finite && own.negative_zero <= all.negative_zero;
}

void expect_bounds_hold(const Sample& sample, const std::string& text) {
  const ExprPtr expr = sample.expr(text);
  const ValueBounds bounds =
      analyse(*expr, [&](size_t column) { return bounds_of(*sample.segment.columns[column]); });
  const Vector values = evaluate(*expr, sample.batch);
  for (size_t row = 0; row < values.size(); ++row) {
    ASSERT_TRUE(allows(bounds, values, row)) << text << " gave " << to_text(values, row);
  }
}

TEST(ValueBounds, HoldForNumbers) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Draw draw(seed);
    const Sample sample({{"i", draw.exact(TypeId::TinyInt)},
                         {"j", draw.exact(TypeId::BigInt)},
                         {"u", draw.exact(TypeId::UBigInt)},
                         {"m", draw.exact(Type::decimal(18, 2))},
                         {"f", draw.real(TypeId::Float)},
                         {"d", draw.real(TypeId::Double)},
                         {"e", draw.real(TypeId::Double)}});
    for (int round = 0; round < 45; ++round) {
      expect_bounds_hold(sample, draw.expression(1 + (round % 3)));
    }
  }
}

TEST(ValueBounds, HoldForDatesAndTimes) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Draw draw(seed);
    const Sample sample({{"d", draw.exact(TypeId::Date)},
                         {"s", draw.exact(TypeId::Timestamp)},
                         {"n", draw.exact(TypeId::TimestampNs)}});
    for (const char* text : {"d::timestamp", "s::date", "n::date", "n::timestamp", "d - s::date"}) {
      expect_bounds_hold(sample, text);
    }
    for (const char* part : {"millennium", "decade", "year", "quarter", "week", "day", "second"}) {
      expect_bounds_hold(sample, fmt::format("date_trunc('{}', s)", part));
      expect_bounds_hold(sample, fmt::format("extract({} from s)", part));
      expect_bounds_hold(sample, fmt::format("extract({} from d)", part));
    }
  }
}

}  // namespace
}  // namespace sluice
