#include "io/textual/moments.h"

#include <utility>

#include "table/calendar.h"
#include "table/time_format.h"
#include "table/time_text.h"

namespace sluice::io::textual {
namespace {

struct Moment {
  CivilDate date;
  i64 micros = 0;   // Since midnight.
  Kinds kinds = 0;  // With kOrderInDoubt, `date` takes the day to be first.
};

struct Digits {
  int value = 0;
  size_t count = 0;
};

Digits read_digits(TextCursor& text, size_t most) {
  Digits digits;
  for (; digits.count < most && is_digit(text.peek()); ++digits.count)
    digits.value = (digits.value * 10) + (text.next() - '0');
  return digits;
}

bool is_real_day(const CivilDate& date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
}

// Outside ISO 8601 only a likely year makes a date, so that 10.2.4711 stays a version.
bool is_likely_year(i64 year) { return year >= 1600 && year < 2300; }

bool read_year(TextCursor& text, Moment& moment) {
  const Digits year = read_digits(text, 4);
  if (year.count == 2) moment.kinds |= kShortYear;
  moment.date.year = year.count == 2 ? 2000 + year.value : year.value;
  return is_likely_year(moment.date.year);
}

// 2024-01-31, 2024/1/31 or 2024.01.31
bool read_after_year(TextCursor& text, int year, char separator, Moment& moment) {
  const Digits month = read_digits(text, 2);
  if (!text.accept(separator)) return false;
  const Digits day = read_digits(text, 2);
  moment.date = {year, month.value, day.value};
  const bool is_padded = month.count + day.count == 4;
  if (separator == '-' && is_padded) return true;
  return is_likely_year(year) && (separator != '.' || is_padded);
}

// 31/01/2024, 1-31-2024 or 31.1.2024
bool read_before_year(TextCursor& text, int first, char separator, Moment& moment) {
  const int second = read_digits(text, 2).value;
  if (!text.accept(separator) || !read_year(text, moment)) return false;
  if ((moment.kinds & kShortYear) != 0 && separator != '/') return false;
  moment.date.day = first;
  moment.date.month = second;
  if (second > 12) std::swap(moment.date.day, moment.date.month);
  if (first != second)
    moment.kinds |= first > 12 ? kDayFirst : (second > 12 ? kMonthFirst : kOrderInDoubt);
  return true;
}

// Jan 31, 2024
bool read_from_month(TextCursor& text, Moment& moment) {
  moment.date.month = read_month_name(text);
  if (!text.accept(' ')) return false;
  moment.date.day = read_digits(text, 2).value;
  text.accept(',');
  return text.accept(' ') && read_year(text, moment);
}

bool read_date(TextCursor& text, Moment& moment) {
  const Digits first = read_digits(text, 4);
  if (first.count == 0) return read_from_month(text, moment);
  if (text.done() || first.count == 3) return false;
  const char separator = text.next();
  if (!is_digit(text.peek())) {  // 31 Jan 2024 or 31-Jan-2024
    moment.date = {0, read_month_name(text), first.value};
    return (separator == ' ' || separator == '-' || separator == '/') && text.accept(separator) &&
           read_year(text, moment);
  }
  if (separator != '-' && separator != '/' && separator != '.') return false;
  return first.count == 4 ? read_after_year(text, first.value, separator, moment)
                          : read_before_year(text, first.value, separator, moment);
}

// ".123". A TIMESTAMP would lose anything finer than microseconds.
bool add_fraction(TextCursor& text, Moment& moment) {
  if (!is_digit(text.peek())) return false;
  for (i64 unit = kMicrosPerSecond / 10; is_digit(text.peek()); unit /= 10) {
    if (unit == 0 && text.peek() != '0') return false;
    moment.micros += unit * (text.next() - '0');
  }
  return true;
}

bool add_sixtieths(TextCursor& text, i64 unit, Moment& moment) {
  const Digits digits = read_digits(text, 2);
  moment.micros += unit * digits.value;
  return digits.count == 2 && digits.value < 60;
}

// 4:05, 04:05:06.789 or 4:05:06 PM
bool read_time(TextCursor& text, Moment& moment) {
  auto [hour, count] = read_digits(text, 2);
  if (count == 0 || !text.accept(':') || !add_sixtieths(text, kMicrosPerMinute, moment))
    return false;
  if (text.accept(':') && !(add_sixtieths(text, kMicrosPerSecond, moment) &&
                            (!text.accept('.') || add_fraction(text, moment)))) {
    return false;
  }
  const bool is_late = text.accept_ignoring_case(" pm");
  if (is_late || text.accept_ignoring_case(" am")) {
    if (hour < 1 || hour > 12) return false;
    hour = (hour % 12) + (is_late ? 12 : 0);
  }
  moment.micros += hour * kMicrosPerHour;
  return hour < 24;
}

std::optional<Moment> read_moment(std::string_view spelled) {
  constexpr i64 kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
  TextCursor text{spelled};
  Moment moment;
  if (!read_date(text, moment) || !is_real_day(moment.date)) return std::nullopt;
  if (text.done()) return Moment{moment.date, 0, moment.kinds | kDate};
  text.accept(',');
  if (!(text.accept(' ') || text.accept('T')) || !read_time(text, moment)) return std::nullopt;
  moment.kinds |= text.done() ? kTimestamp : kZoned;
  if (text.peek(1) == '+' || text.peek(1) == '-') text.accept(' ');
  const std::optional<i64> offset = read_zone(text);
  if (!offset || !text.done() || std::abs(*offset) >= kSecondsPerDay) return std::nullopt;
  moment.micros -= *offset * kMicrosPerSecond;
  return moment;
}

}  // namespace

Kinds moment_kind(std::string_view text) {
  const std::optional<Moment> moment = read_moment(text);
  return moment ? moment->kinds : 0;
}

std::optional<i64> moment_value(std::string_view text, bool is_day_first) {
  std::optional<Moment> moment = read_moment(text);
  if (!moment) return std::nullopt;
  if ((moment->kinds & kOrderInDoubt) != 0 && !is_day_first)
    std::swap(moment->date.day, moment->date.month);
  return (days_from_civil(moment->date) * kMicrosPerDay) + moment->micros;
}

}  // namespace sluice::io::textual
