// The proleptic Gregorian calendar. Year 0 is 1 BC, and day 0 is 1970-01-01.
#pragma once

#include "base/integers.h"

namespace sluice {

inline constexpr i64 kMicrosPerSecond = 1'000'000;
inline constexpr i64 kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr i64 kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr i64 kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr i64 kNanosPerMicro = 1000;
inline constexpr i64 kNanosPerDay = kMicrosPerDay * kNanosPerMicro;
// More than lie between any two timestamps.
inline constexpr i64 kMostMonths = i64{1} << 24;

struct CivilDate {
  i64 year = 1970;
  int month = 1;
  int day = 1;
};

// Never negative. The divisor is positive.
constexpr i64 floor_mod(i64 value, i64 divisor) {
  const i64 rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

[[nodiscard]] int days_in_month(i64 year, int month);
// These two are exact for any day within 2^40 of 1970.
[[nodiscard]] i64 days_from_civil(CivilDate date);
[[nodiscard]] CivilDate civil_from_days(i64 days);

// A day that the later month lacks becomes its last. The count is within `kMostMonths`.
[[nodiscard]] i64 days_after_months(i64 days, i64 count);

// Monday is 1 and Sunday is 7.
constexpr int iso_weekday(i64 days) { return static_cast<int>(floor_mod(days + 3, 7)) + 1; }
// January 1 is 1.
[[nodiscard]] int day_of_year(i64 days);
// An ISO 8601 week belongs to the year that holds its Thursday.
[[nodiscard]] i64 iso_year(i64 days);
[[nodiscard]] int iso_week(i64 days);

}  // namespace sluice
