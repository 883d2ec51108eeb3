#include "function/loops.h"
#include "function/operators.h"
#include "types/calendar.h"
#include "types/date_part.h"
#include "types/infinite_time.h"
#include "types/time_format.h"
#include "types/time_zone.h"
#include "types/value_text.h"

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

Checked<i64> checked_sum(i64 a, i64 b, u64 failed_before) {
  i64 sum = 0;
  const bool overflowed = __builtin_add_overflow(a, b, &sum);
  return {sum, u64{overflowed} | failed_before};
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

Vector divide_down(const Vector& a, const Vector& b) {
  return map<i64>(TypeId::BigInt, a,
                  [divisor = b.values<i64>()[0]](i64 value) { return floor_div(value, divisor); });
}

Vector add_months(const Vector& timestamps, const Vector& months) {
  return zip<i64>(TypeId::Timestamp, timestamps, months, [](i64 micros, i64 count) {
    if (count < -kMostMonths || count > kMostMonths) return Checked<i64>{0, true};
    const i64 days = floor_div(micros, kMicrosPerDay);
    CivilDate date = civil_from_days(days);
    const i64 since_january = date.month - 1 + count;
    date.year += floor_div<i64>(since_january, 12);
    date.month = static_cast<int>(floor_mod(since_january, 12)) + 1;
    date.day = std::min(date.day, days_in_month(date.year, date.month));
    const auto [shift, too_far] = checked_product(days_from_civil(date) - days, kMicrosPerDay);
    return checked_sum(micros, shift, too_far);
  });
}

Vector shift_zone(const Vector& timestamps, const Vector& shifts) {
  const std::span<const i64> words = shifts.values<i64>();
  const std::span<const i64> starts = words.first(words.size() / 2);
  size_t last = 0;  // Neighbouring rows are often in one period.
  return map<i64>(TypeId::Timestamp, timestamps, [words, starts, &last](i64 micros) {
    const i64 time = micros < kZoneCycleStart
                         ? micros
                         : kZoneCycleStart + ((micros - kZoneCycleStart) % kZoneCycle);
    if (time < starts[last] || (last + 1 < starts.size() && time >= starts[last + 1]))
      last = static_cast<size_t>(std::ranges::upper_bound(starts, time) - starts.begin()) - 1;
    return checked_sum(micros, words[starts.size() + last], 0);
  });
}

Vector write_time(const Vector& timestamps, const Vector& format) {
  const TimeFormat writer(format.values<std::string_view>()[0], TimeFormat::Use::Write);
  const bool has_zone = timestamps.type().id == TypeId::TimestampTz;
  Vector result(TypeId::Text, timestamps.size());
  inherit_states(result, timestamps);
  std::string text;
  fill_rows(result, [&, times = timestamps.values<i64>()](size_t row) {
    text.clear();
    if (is_infinite(times[row], timestamps.type())) {
      append_text(text, timestamps, row);
    } else if (timestamps.valid(row)) {
      writer.write(text, times[row], has_zone);
    }
    return result.store(text);
  });
  return result;
}

Vector read_time(const Expr& call, const Vector& texts) {
  const TimeFormat reader(call.values->values<std::string_view>()[0], TimeFormat::Use::Read);
  Vector result(call.type, texts.size());
  inherit_states(result, texts);
  fill_rows(result, [&, all = texts.values<std::string_view>()](size_t row) {
    const std::optional<i64> time = texts.valid(row) ? reader.read(all[row]) : 0;
    if (!time) result.set_state(row, call.op == Op::ReadTime ? State::Error : State::Null);
    return time.value_or(0);
  });
  return result;
}

}  // namespace sluice::operators
