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
  if (text.accept(':')) {
    if (!add_sixtieths(text, kMicrosPerSecond, moment)) return false;
    if (text.accept('.') && !add_fraction(text, moment)) return false;
  }
  const bool is_late = text.accept_ignoring_case(" pm");
  if (is_late || text.accept_ignoring_case(" am")) {
    if (hour < 1 || hour > 12) return false;
    hour = (hour % 12) + (is_late ? 12 : 0);
  }
  moment.micros += hour * kMicrosPerHour;
  return hour < 24;
}

[[gnu::noinline]] bool read_any(std::string_view spelled, Moment& moment) {
  constexpr i64 kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
  TextCursor text{spelled};
  moment = {};
  if (!read_date(text, moment) || !is_real_day(moment.date)) return false;
  if (text.done()) {
    moment.kinds |= kDate;
    return true;
  }
  text.accept(',');
  if (!(text.accept(' ') || text.accept('T')) || !read_time(text, moment)) return false;
  moment.kinds |= text.done() ? kTimestamp : kZoned;
  if (text.peek(1) == '+' || text.peek(1) == '-') text.accept(' ');
  const std::optional<i64> offset = read_zone(text);
  if (!offset || !text.done() || std::abs(*offset) >= kSecondsPerDay) return false;
  moment.micros -= *offset * kMicrosPerSecond;
  return true;
}

// Exactly 2024-01-31 or 2024-01-31 04:05:06, whose digits need no search.
[[gnu::always_inline]] inline bool read_usual(std::string_view text, Moment& moment) {
  constexpr size_t kDateBytes = 10;
  constexpr size_t kTimestampBytes = 19;
  bool is_sound = true;
  const auto pair_at = [&](size_t at) {
    is_sound &= is_digit(text[at]) && is_digit(text[at + 1]);
    return ((text[at] - '0') * 10) + (text[at + 1] - '0');
  };
  if (text.size() != kDateBytes && text.size() != kTimestampBytes) return false;
  if (text[4] != '-' || text[7] != '-') return false;
  moment = {{(pair_at(0) * 100) + pair_at(2), pair_at(5), pair_at(8)}, 0, kDate};
  if (text.size() == kTimestampBytes) {
    const int hour = pair_at(11);
    const int minute = pair_at(14);
    const int second = pair_at(17);
    is_sound &= (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' &&
                hour < 24 && minute < 60 && second < 60;
    moment.micros = ((((hour * 60) + minute) * 60) + second) * kMicrosPerSecond;
    moment.kinds = kTimestamp;
  }
  return is_sound && is_real_day(moment.date);
}

}  // namespace

Kinds moment_kind(std::string_view text) {
  Moment moment;
  return read_usual(text, moment) || read_any(text, moment) ? moment.kinds : 0;
}

bool read_micros(std::string_view text, bool is_day_first, i64& micros) {
  Moment moment;
  if (!read_usual(text, moment) && !read_any(text, moment)) return false;
  if ((moment.kinds & kOrderInDoubt) != 0 && !is_day_first)
    std::swap(moment.date.day, moment.date.month);
  micros = (days_from_civil(moment.date) * kMicrosPerDay) + moment.micros;
  return true;
}

}  // namespace sluice::io::textual
