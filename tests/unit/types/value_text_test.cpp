#include "types/value_text.h"

#include <gtest/gtest.h>

#include "types/calendar.h"

namespace sluice {
namespace {

using Spellings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Each text, read as the type and written again, beside what DuckDB gives. "" is a failed cast.
void expect_round_trips(Type type, Spellings spellings) {
  for (const auto& [text, expected] : spellings) {
    std::string actual;
    if (type.is_real()) {
      if (const auto value = parse_real(text, type)) {
        actual = to_text(Vector::of_real(type, *value), 0);
      }
    } else if (const auto value = parse_integral(text, type)) {
      actual = to_text(Vector::of_integer(type, *value), 0);
    }
    EXPECT_EQ(actual, expected) << "'" << text << "' as " << type.name();
  }
}

TEST(ValueText, Booleans) {
  expect_round_trips(TypeId::Boolean, {{"T", "true"}, {"no", "false"}, {" true", ""}, {"2", ""}});
}

TEST(ValueText, Integers) {
  expect_round_trips(TypeId::Integer, {{" +1 ", "1"},
                                       {"-2.5", "-3"},
                                       {"1.", "1"},
                                       {".5", "1"},
                                       {".", ""},
                                       {"", ""},
                                       {"-", ""},
                                       {"1.55e1", "16"},
                                       {"1e", ""},
                                       {"0X1F", "31"},
                                       {"0x", ""},
                                       {"0b11", "3"},
                                       {"1_000", "1000"},
                                       {"1__0", ""},
                                       {"1_", ""},
                                       {"007", "7"},
                                       {"2147483647.5", ""},
                                       {"-2147483648", "-2147483648"}});
  expect_round_trips(TypeId::UTinyInt, {{"-0", "0"}, {"-0.4", ""}, {"255.4", "255"}, {"256", ""}});
  constexpr std::string_view kLeast = "-170141183460469231731687303715884105728";
  expect_round_trips(TypeId::HugeInt, {{kLeast, kLeast}, {kLeast.substr(1), ""}, {"1e39", ""}});
}

TEST(ValueText, Decimals) {
  expect_round_trips(Type::decimal(5, 2), {{"-1.005", "-1.01"},
                                           {"999.995", ""},
                                           {"1e2", "100.00"},
                                           {"5e-3", "0.01"},
                                           {"-0.5", "-0.50"},
                                           {"0x1", ""}});
  expect_round_trips(Type::decimal(2, 2), {{"0.05", ".05"}, {"1", ""}});
}

TEST(ValueText, Floats) {
  expect_round_trips(TypeId::Double, {{"-Infinity", "-inf"},
                                      {"nan", "nan"},
                                      {" +1_000.5 ", "1000.5"},
                                      {"1e400", "inf"},
                                      {"", ""},
                                      {"1e", ""},
                                      {"1e15", "1000000000000000.0"},
                                      {"1e16", "1e+16"},
                                      {"1e-5", "1e-05"},
                                      {"-0", "-0.0"}});
  expect_round_trips(TypeId::Float,
                     {{"0.1", "0.1"}, {"16777217", "16777216.0"}, {"1e10", "10000000000.0"}});
}

TEST(ValueText, DatesAndTimestamps) {
  expect_round_trips(TypeId::Date, {{" 2020/1/2", "2020-01-02"},
                                    {"2020-01/02", ""},
                                    {"2021-02-29", ""},
                                    {"2020-01-023", ""},
                                    {"2020-01-02 23:00:00", "2020-01-02"},
                                    {"0000-01-01", "0001-01-01 (BC)"},
                                    {"0044-03-15 (BC)", "0044-03-15 (BC)"},
                                    {"5881580-07-10", "5881580-07-10"},
                                    {"5881580-07-11", ""}});
  expect_round_trips(TypeId::Timestamp, {{"2020-01-02", "2020-01-02 00:00:00"},
                                         {"2020-01-02 03", ""},
                                         {"2020-01-02 3:4", "2020-01-02 03:04:00"},
                                         {"1960-01-02T03:04:05.1200009Z", "1960-01-02 03:04:05.12"},
                                         {"2020-01-02 03:04:05+02:30", "2020-01-02 03:04:05"},
                                         {"2020-01-02 24:00:00", "2020-01-03 00:00:00"},
                                         {"2020-01-02 03:04:60", ""},
                                         {"294247-01-11", ""}});
  expect_round_trips(
      TypeId::TimestampNs,
      {{"1960-01-02 03:04:05.123456789", "1960-01-02 03:04:05.123456789"}, {"2300-01-01", ""}});
}

TEST(Calendar, CountsEveryDayOfEightCenturies) {
  i64 days = days_from_civil({.year = -401});
  for (i64 year = -401; year <= 401; ++year) {
    for (int month = 1; month <= 12; ++month) {
      ASSERT_EQ(days_from_civil({year, month, 1}), days);
      days += days_in_month(year, month);
      const CivilDate last = civil_from_days(days - 1);
      ASSERT_EQ(std::tuple(last.year, last.month, last.day),
                std::tuple(year, month, days_in_month(year, month)));
    }
  }
  EXPECT_EQ(days_from_civil({}), 0);
}

TEST(Calendar, AWeekBelongsToTheYearOfItsThursday) {
  const i64 new_year = days_from_civil({.year = 2021});
  EXPECT_EQ(iso_weekday(new_year), 5);
  EXPECT_EQ(iso_year(new_year), 2020);
  EXPECT_EQ(iso_week(new_year), 53);
  EXPECT_EQ(iso_week(new_year + 3), 1);
}

}  // namespace
}  // namespace sluice
