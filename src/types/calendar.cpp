#include "types/calendar.h"

#include <algorithm>
#include <array>

namespace sluice {
namespace {

// The arithmetic counts years from March, which puts each leap day at the end of its year.
constexpr i64 kEpochSinceMarchOfYearZero = 719'468;
constexpr i64 kDaysIn400Years = 146'097;
constexpr int kDaysIn100Years = 36'524;
constexpr int kDaysIn4Years = 1461;

// From March on, month lengths repeat as 31, 30, 31, 30, 31: 153 days in five months.
constexpr int days_before(int months_since_march) { return ((153 * months_since_march) + 2) / 5; }

constexpr i64 thursday_of_week(i64 days) { return days + 4 - iso_weekday(days); }

}  // namespace

int days_in_month(i64 year, int month) {
  static constexpr std::array kLengths = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return kLengths[static_cast<size_t>(month - 1)] + (leap_day ? 1 : 0);
}

i64 days_from_civil(CivilDate date) {
  const bool before_march = date.month < 3;
  const i64 year = date.year - (before_march ? 1 : 0);
  const i64 leap_days =
      floor_div<i64>(year, 4) - floor_div<i64>(year, 100) + floor_div<i64>(year, 400);
  const int in_year = days_before(date.month + (before_march ? 9 : -3)) + date.day - 1;
  return (year * 365) + leap_days + in_year - kEpochSinceMarchOfYearZero;
}

CivilDate civil_from_days(i64 days) {
  const i64 shifted = days + kEpochSinceMarchOfYearZero;
  const i64 cycles = floor_div(shifted, kDaysIn400Years);
  auto rest = static_cast<int>(shifted - (cycles * kDaysIn400Years));
  // The last century of a cycle and the last year of four are a day longer than the others.
  const int centuries = std::min(rest / kDaysIn100Years, 3);
  rest -= centuries * kDaysIn100Years;
  const int fours = rest / kDaysIn4Years;
  rest -= fours * kDaysIn4Years;
  const int years = std::min(rest / 365, 3);
  rest -= years * 365;
  const int months = ((5 * rest) + 2) / 153;
  const int in_cycle = (centuries * 100) + (fours * 4) + years + (months >= 10 ? 1 : 0);
  return {.year = (cycles * 400) + in_cycle,
          .month = months + (months >= 10 ? -9 : 3),
          .day = rest - days_before(months) + 1};
}

i64 days_after_months(i64 days, i64 count) {
  CivilDate date = civil_from_days(days);
  const i64 since_january = date.month - 1 + count;
  date.year += floor_div<i64>(since_january, 12);
  date.month = static_cast<int>(floor_mod(since_january, 12)) + 1;
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  return days_from_civil(date);
}

int day_of_year(i64 days) {
  return static_cast<int>(days - days_from_civil({.year = civil_from_days(days).year})) + 1;
}

i64 iso_year(i64 days) { return civil_from_days(thursday_of_week(days)).year; }

int iso_week(i64 days) { return (day_of_year(thursday_of_week(days)) + 6) / 7; }

}  // namespace sluice
