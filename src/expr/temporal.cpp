#include "expr/date_parts.h"
#include "expr/loops.h"
#include "expr/operators.h"
#include "table/calendar.h"

namespace sluice::operators {
namespace {

// Spelled out, so that the compiler sees constant divisors.
i64 clock_field(DatePart part, i64 micros) {
  switch (part) {
    case DatePart::Hour: return floor_mod(micros, kMicrosPerDay) / kMicrosPerHour;
    case DatePart::Minute: return floor_mod(micros, kMicrosPerHour) / kMicrosPerMinute;
    default: return floor_mod(micros, kMicrosPerMinute) / micros_in(part);
  }
}

// Centuries and millennia start in a year that ends in 1, and there is none numbered 0.
i64 era_number(i64 year, i64 length) {
  return year > 0 ? ((year - 1) / length) + 1 : (year / length) - 1;
}

i64 calendar_field(DatePart part, i64 days) {
  switch (part) {
    case DatePart::Millennium: return era_number(civil_from_days(days).year, 1000);
    case DatePart::Century: return era_number(civil_from_days(days).year, 100);
    case DatePart::Decade: return civil_from_days(days).year / 10;
    case DatePart::Year: return civil_from_days(days).year;
    case DatePart::Quarter: return (civil_from_days(days).month + 2) / 3;
    case DatePart::Month: return civil_from_days(days).month;
    case DatePart::Week: return iso_week(days);
    case DatePart::Day: return civil_from_days(days).day;
    case DatePart::DayOfWeek: return iso_weekday(days) % 7;
    case DatePart::IsoDayOfWeek: return iso_weekday(days);
    case DatePart::DayOfYear: return day_of_year(days);
    case DatePart::IsoYear: return iso_year(days);
    default: return 0;
  }
}

// Years are cut towards year 0, so truncating a date before it can move the date forwards.
i64 first_day_of(DatePart part, i64 days) {
  if (part == DatePart::Day) return days;
  if (part == DatePart::Week) return days + 1 - iso_weekday(days);
  const auto [year, month, day] = civil_from_days(days);
  switch (part) {
    case DatePart::Millennium: return days_from_civil({.year = year / 1000 * 1000});
    case DatePart::Century: return days_from_civil({.year = year / 100 * 100});
    case DatePart::Decade: return days_from_civil({.year = year / 10 * 10});
    case DatePart::Year: return days_from_civil({.year = year});
    case DatePart::Quarter:
      return days_from_civil({.year = year, .month = month - ((month - 1) % 3)});
    default: return days + 1 - day;
  }
}

Checked<i64> checked_product(i64 a, i64 b) {
  i64 product = 0;
  const bool overflowed = __builtin_mul_overflow(a, b, &product);
  return {product, overflowed};
}

}  // namespace

Vector date_trunc(DatePart part, const Vector& timestamps) {
  if (is_clock_part(part)) {
    return map<i64>(TypeId::Timestamp, timestamps, [unit = micros_in(part)](i64 micros) {
      return checked_product(floor_div(micros, unit), unit);
    });
  }
  return map<i64>(TypeId::Timestamp, timestamps, [part](i64 micros) {
    return checked_product(first_day_of(part, floor_div(micros, kMicrosPerDay)), kMicrosPerDay);
  });
}

Vector extract(DatePart part, const Vector& values) {
  const auto each = [&](auto formula) { return map<i64>(TypeId::BigInt, values, formula); };
  if (values.type().id == TypeId::Date) {
    return each([part](i64 days) { return calendar_field(part, static_cast<i32>(days)); });
  }
  if (is_clock_part(part)) return each([part](i64 micros) { return clock_field(part, micros); });
  return each(
      [part](i64 micros) { return calendar_field(part, floor_div(micros, kMicrosPerDay)); });
}

}  // namespace sluice::operators
