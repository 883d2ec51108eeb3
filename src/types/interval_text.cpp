#include "types/interval_text.h"

#include <array>

#include "types/calendar.h"
#include "types/date_part.h"
#include "types/time_text.h"

namespace sluice {
namespace {

constexpr i64 kBillion = 1'000'000'000;

// In 128 bits, which no text of a possible length can overflow between two checks.
struct Total {
  i128 months = 0;
  i128 micros = 0;
  i128 days = 0;

  [[nodiscard]] bool fits() const {
    return bits_in(magnitude(months)) < 32 && bits_in(magnitude(micros)) < 64;
  }
};

std::optional<i128> read_whole(TextCursor& text) {
  constexpr int kMostDigits = 19;
  if (!is_digit(text.peek())) return std::nullopt;
  i128 value = 0;
  for (int digits = 0; is_digit(text.peek()); ++digits) {
    if (digits == kMostDigits) return std::nullopt;
    value = (value * 10) + (text.next() - '0');
  }
  return value;
}

// What follows the hours of "04:05:06.789", in microseconds.
std::optional<i64> read_clock(TextCursor& text) {
  const i64 minutes = read_number(text, 2);
  const i64 seconds = text.accept(':') ? read_number(text, 2) : 0;
  if (minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59) return std::nullopt;
  const i64 nanos = text.accept('.') ? read_fraction(text) : 0;
  return (minutes * kMicrosPerMinute) + (seconds * kMicrosPerSecond) + (nanos / kNanosPerMicro);
}

std::optional<Span> read_unit(TextCursor& text) {
  std::string name;
  text.skip_spaces();
  while (to_lower(text.peek()) >= 'a' && to_lower(text.peek()) <= 'z')
    name += to_lower(text.next());
  return span_of_unit(name);
}

// As in DuckDB, a fraction of a year is cut to months, and one of a month to 30ths.
bool add_amount(TextCursor& text, Total& total) {
  const int sign = text.accept('-') ? -1 : 1;
  const std::optional<i128> whole = read_whole(text);
  if (!whole) return false;
  if (text.accept(':')) {
    const std::optional<i64> rest = read_clock(text);
    total.micros += sign * ((*whole * kMicrosPerHour) + rest.value_or(0));
    return rest.has_value();
  }
  const i128 billionths = text.accept('.') ? read_fraction(text) : 0;
  const std::optional<Span> unit = read_unit(text);
  if (!unit) return false;
  const i128 months = billionths * unit->months;
  const i128 days = unit->months < 12 ? months % kBillion * 30 / kBillion : 0;
  const i128 rounding = unit->micros == 1 ? kBillion / 2 : 0;
  total.months += sign * ((*whole * unit->months) + (months / kBillion));
  const i128 micros = (*whole * unit->micros) + (days * kMicrosPerDay) +
                      ((billionths * unit->micros + rounding) / kBillion);
  total.micros += sign * micros;
  if (unit->micros % kMicrosPerDay == 0) total.days += sign * (micros / kMicrosPerDay);
  return true;
}

}  // namespace

std::optional<Span> span_of_unit(std::string_view unit) {
  static constexpr std::array<Span, 8> kCalendar = {
      {{12'000}, {1200}, {120}, {12}, {3}, {1}, {0, 7 * kMicrosPerDay}, {0, kMicrosPerDay}}};
  const std::optional<DatePart> part = date_part_named(unit);
  if (!part || *part > DatePart::Microsecond) return std::nullopt;
  return is_clock_part(*part) ? Span{0, micros_in(*part)} : kCalendar[static_cast<size_t>(*part)];
}

void append_interval(std::string& out, i64 micros) {
  const i64 days = micros / kMicrosPerDay;
  const i64 rest = micros % kMicrosPerDay;
  if (days != 0) {
    out += std::to_string(days) + (days == 1 || days == -1 ? " day" : " days");
    if (rest == 0) return;
    out += ' ';
  }
  if (rest < 0) out += '-';
  append_time(out, std::abs(rest) * kNanosPerMicro);
}

void append_interval(std::string& out, Span span) {
  for (const auto& [count, unit] :
       {std::pair(span.months / 12, " year"), {span.months % 12, " month"}}) {
    if (count != 0) out += std::to_string(count) + unit + (count == 1 || count == -1 ? " " : "s ");
  }
  span.months != 0 && span.micros == 0 ? out.pop_back() : append_interval(out, span.micros);
}

std::optional<Span> parse_interval(std::string_view text) {
  TextCursor cursor{text};
  cursor.skip_spaces();
  cursor.accept('@');
  Total total;
  int sign = 1;
  do {
    cursor.skip_spaces();
    if (!add_amount(cursor, total) || !total.fits()) return std::nullopt;
    cursor.skip_spaces();
    if (cursor.accept_ignoring_case("ago")) sign = -1;
  } while (sign == 1 && !cursor.done());
  if (!cursor.finish()) return std::nullopt;
  return Span{static_cast<i64>(sign * total.months), static_cast<i64>(sign * total.micros),
              static_cast<i64>(sign * total.days)};
}

}  // namespace sluice
