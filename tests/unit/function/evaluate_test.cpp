#include "function/evaluate.h"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "function/registry.h"
#include "sluice/error.h"
#include "types/value_text.h"

namespace sluice {
namespace {

constexpr Type kInt = TypeId::Integer;
constexpr Type kDouble = TypeId::Double;
constexpr Type kBoolean = TypeId::Boolean;

// Values separated by spaces. "NULL" and "ERROR" are those states, over an extreme value.
Vector column(Type type, const std::string& words) {
  Vector result(type, 0);
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    Vector value = Vector::nulls(type, 1);
    if (word == "NULL" || word == "ERROR") {
      if (type.storage() == Storage::Narrow) value.set_integer(0, INT64_MIN);
      if (word == "ERROR") value.set_state(0, State::Error);
    } else if (type.id == TypeId::Text) {
      value = Vector::of_text(word);
    } else if (type.is_real()) {
      value = Vector::of_real(type, parse_real(word, type).value());
    } else {
      value = Vector::of_integer(type, parse_integral(word, type).value());
    }
    result.append(value);
  }
  return result;
}

// An argument with one value becomes a constant.
std::string run(Expr expr, const std::vector<Vector>& args) {
  Batch batch{.columns = args};
  for (const Vector& arg : args) {
    expr.args.push_back(arg.size() == 1 ? make_constant(arg)
                                        : make_input(expr.args.size(), arg.type()));
    batch.rows = std::max(batch.rows, arg.size());
  }
  const Vector result = evaluate(expr, batch);
  std::string words;
  for (size_t row = 0; row < result.size(); ++row) {
    if (row > 0) words += ' ';
    words += result.state(row) == State::Error ? "ERROR" : to_text(result, row);
  }
  return words;
}

std::string both(Op op, Type type, const std::string& a, const std::string& b) {
  return run({op, type}, {column(type, a), column(type, b)});
}

std::string cast(Type from, Type to, const std::string& values) {
  return run({Op::Cast, to}, {column(from, values)});
}

TEST(Evaluate, OverflowFailsOnlyItsOwnRow) {
  EXPECT_EQ(both(Op::Add, kInt, "1 2147483647 NULL ERROR", "1"), "2 ERROR NULL ERROR");
  EXPECT_EQ(both(Op::Subtract, TypeId::UBigInt, "1", "1 2"), "0 ERROR");
  EXPECT_EQ(both(Op::Multiply, TypeId::BigInt, "4294967296 NULL", "2147483648"), "ERROR NULL");
  EXPECT_EQ(run({Op::Abs, TypeId::TinyInt}, {column(TypeId::TinyInt, "-127 -128 NULL")}),
            "127 ERROR NULL");
}

TEST(Evaluate, Division) {
  EXPECT_EQ(both(Op::IntegerDivide, kInt, "-7 1 -2147483648 NULL", "2 0 -1 -1"),
            "-3 NULL ERROR NULL");
  EXPECT_EQ(both(Op::Modulo, kInt, "-7 1 -2147483648 ERROR", "2 0 -1 0"), "-1 NULL ERROR ERROR");
  EXPECT_EQ(both(Op::Divide, TypeId::Float, "1 1", "3 0"), "0.33333334 inf");
  EXPECT_EQ(both(Op::IntegerDivide, kDouble, "3 3", "2 0"), "1.5 NULL");
}

TEST(Evaluate, Casts) {
  EXPECT_EQ(cast(kDouble, TypeId::UTinyInt, "2.5 3.5 -0.4 255.5 nan"), "2 4 ERROR ERROR ERROR");
  EXPECT_EQ(cast(kDouble, TypeId::BigInt, "9223372036854775808 -9223372036854775808"),
            "ERROR -9223372036854775808");
  EXPECT_EQ(cast(kDouble, Type::decimal(3, 2), "0.125 1.005 9.996"), "0.13 1.00 ERROR");
  EXPECT_EQ(cast(Type::decimal(20, 1), TypeId::TinyInt, "-2.5 127.4 127.5"), "-3 127 ERROR");
  EXPECT_EQ(cast(Type::decimal(38, 30), kDouble, "0.1"), "0.1");
  EXPECT_EQ(cast(kInt, Type::decimal(3, 1), "99 100 NULL"), "99.0 ERROR NULL");
  EXPECT_EQ(cast(kDouble, TypeId::Float, "1e39 inf"), "ERROR inf");
  EXPECT_EQ(cast(TypeId::Text, kInt, "12 x NULL"), "12 ERROR NULL");
  EXPECT_EQ(cast(TypeId::Timestamp, TypeId::Date, "1969-12-31T23:59:59"), "1969-12-31");
  EXPECT_EQ(cast(TypeId::Date, TypeId::TimestampNs, "2300-01-01"), "ERROR");
}

TEST(Evaluate, Rounding) {
  const Vector tenths = column(Type::decimal(4, 1), "-2.5 2.4 955.5");
  const Type whole = Type::decimal(4, 0);
  EXPECT_EQ(run({Op::Floor, whole}, {tenths}), "-3 2 955");
  EXPECT_EQ(run({Op::Ceil, whole}, {tenths}), "-2 3 956");
  EXPECT_EQ(run({Op::Round, whole}, {tenths}), "-3 2 956");
  EXPECT_EQ(run({Op::Round, whole}, {tenths, column(kInt, "-2")}), "0 0 1000");
  EXPECT_EQ(both(Op::Round, kInt, "-15 15 15 2147483647", "-1 1 -20 -1"), "-20 15 0 ERROR");
  EXPECT_EQ(run({Op::Round, kDouble}, {column(kDouble, "1250.25"), column(kInt, "1 -2 400")}),
            "1250.3 1300.0 1250.25");
}

TEST(Evaluate, NanIsTheGreatestNumber) {
  const std::vector args = {column(kDouble, "nan nan -0.0 inf NULL"),
                            column(kDouble, "nan inf 0 nan NULL")};
  EXPECT_EQ(run({Op::Equal, kBoolean}, args), "true false true false NULL");
  EXPECT_EQ(run({Op::LessEqual, kBoolean}, args), "true false true true NULL");
  EXPECT_EQ(run({Op::NotDistinct, kBoolean}, args), "true false true false true");
  const auto list = std::make_shared<Vector>(column(kDouble, "0 nan"));
  EXPECT_EQ(run({.op = Op::In, .type = kBoolean, .values = list}, {args[0]}),
            "true true true false NULL");
}

TEST(Evaluate, ADecidingArgumentHidesErrors) {
  EXPECT_EQ(both(Op::And, kBoolean, "ERROR NULL NULL t t", "f f ERROR NULL t"),
            "false false ERROR NULL true");
  EXPECT_EQ(both(Op::Or, kBoolean, "ERROR NULL f", "t f f"), "true NULL false");
  EXPECT_EQ(both(Op::Coalesce, kInt, "1 NULL ERROR", "ERROR 2 3"), "1 2 ERROR");
  EXPECT_EQ(both(Op::Least, TypeId::Text, "b NULL a a ERROR", "a a NULL ERROR NULL"),
            "a a a ERROR ERROR");
  EXPECT_EQ(run({Op::Case, kInt}, {column(kBoolean, "t f NULL ERROR"), column(kInt, "1 ERROR 1 1"),
                                   column(kInt, "ERROR 2 2 2")}),
            "1 2 2 ERROR");
}

TEST(Evaluate, DateParts) {
  const Vector moment = column(TypeId::Timestamp, "1960-05-15T03:10:01.2345");
  const auto cut = [&](DatePart part) {
    return run({.op = Op::DateTrunc, .type = TypeId::Timestamp, .part = part}, {moment});
  };
  const auto field = [&](DatePart part) {
    return run({.op = Op::Extract, .type = TypeId::BigInt, .part = part}, {moment});
  };
  EXPECT_EQ(cut(DatePart::Quarter), "1960-04-01 00:00:00");
  EXPECT_EQ(cut(DatePart::Week), "1960-05-09 00:00:00");
  EXPECT_EQ(cut(DatePart::Millisecond), "1960-05-15 03:10:01.234");
  EXPECT_EQ(field(DatePart::DayOfWeek), "0");
  EXPECT_EQ(field(DatePart::Century), "20");
  EXPECT_EQ(field(DatePart::Millisecond), "1234");
}

TEST(Evaluate, BandsRebuildTheValue) {
  for (const double value : {5e-324, -1e-310, 0.1, -1.7e308}) {
    const ExprPtr constant = make_constant(Vector::of_real(kDouble, value));
    const Batch row{.rows = 1};
    const i128 band = evaluate(*make_call(Op::Band, kInt, {constant}), row).integer(0);
    const double part =
        evaluate(*make_call(Op::InBand, kDouble, {constant}), row).values<double>()[0];
    EXPECT_EQ(part, std::trunc(part));
    EXPECT_EQ(std::ldexp(part, (32 * static_cast<int>(band)) - 1074), value);
  }
}

TEST(Evaluate, TheErrorNamesTheBranchThatWasTaken) {
  const binding::Operand x{make_input(0, kDouble)};
  const auto of_x = [&](std::string_view name) { return bind_scalar_call(name, {&x, 1}).expr; };
  const ExprPtr choice = make_call(
      Op::Case, kDouble, {make_constant(column(kBoolean, "f")), of_x("ln"), of_x("sqrt")});
  try {
    std::ignore = evaluate_or_throw(*choice, {3, {column(kDouble, "0 -2 -3")}});
    FAIL() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::Data);
    EXPECT_STREQ(error.what(), "cannot take the square root of -2.0");
  }
}

}  // namespace
}  // namespace sluice
