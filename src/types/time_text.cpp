#include "types/time_text.h"

#include <array>
#include <charconv>

#include "types/calendar.h"
#include "types/infinite_time.h"

namespace sluice {
namespace {

constexpr i64 kNanosPerSecond = kMicrosPerSecond * kNanosPerMicro;

void append_date(std::string& out, i64 days) {
  const CivilDate date = civil_from_days(days);
  append_padded(out, date.year > 0 ? date.year : 1 - date.year, 4);
  out += '-';
  append_padded(out, date.month, 2);
  out += '-';
  append_padded(out, date.day, 2);
  if (date.year <= 0) out += " (BC)";
}

std::optional<i64> read_date(TextCursor& text) {
  text.skip_spaces();
  const bool negative = text.accept('-');
  if (!is_digit(text.peek()) && text.accept_ignoring_case("epoch")) return 0;
  i64 year = read_number(text, 9);
  const char separator = text.peek();
  const bool separates =
      separator == '-' || separator == '/' || separator == ' ' || separator == '\\';
  if (year < 0 || !separates) return std::nullopt;
  text.next();
  const int month = read_number(text, 2);
  if (month < 1 || month > 12 || !text.accept(separator)) return std::nullopt;
  const int day = read_number(text, 2);
  if (text.peek(1) == '(' && text.accept_ignoring_case(" (bc)")) {
    if (negative || year == 0) return std::nullopt;
    year = 1 - year;
  }
  if (negative) year = -year;
  if (day < 1 || day > days_in_month(year, month) || is_digit(text.peek())) return std::nullopt;
  return days_from_civil({year, month, day});
}

// Nanoseconds since midnight, up to and including 24:00:00.
std::optional<i64> read_time(TextCursor& text) {
  text.skip_spaces();
  const i64 hour = read_number(text, 9);
  if (hour < 0 || hour > 24 || !text.accept(':')) return std::nullopt;
  const i64 minute = text.done() ? 0 : read_number(text, 2);
  if (minute < 0 || minute > 59 || !(text.done() || text.accept(':'))) return std::nullopt;
  const i64 second = text.done() ? 0 : read_number(text, 2);
  if (second < 0 || second > 59) return std::nullopt;
  const i64 fraction = text.accept('.') ? read_fraction(text) : 0;
  const i64 nanos = (((hour * 3600) + (minute * 60) + second) * kNanosPerSecond) + fraction;
  return nanos <= kNanosPerDay ? std::optional(nanos) : std::nullopt;
}

std::optional<i64> if_finite(i128 value, TypeId type) {
  if (value <= -infinity_of(type) || value >= infinity_of(type)) return std::nullopt;
  return static_cast<i64>(value);
}

}  // namespace

void append_padded(std::string& out, i64 value, size_t width) {
  std::array<char, 20> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  const auto length = static_cast<size_t>(end - digits.data());
  if (length < width) out.append(width - length, '0');
  out.append(digits.data(), length);
}

void append_time(std::string& out, i64 nanos) {
  const i64 seconds = nanos / kNanosPerSecond;
  append_padded(out, seconds / 3600, 2);
  out += ':';
  append_padded(out, seconds / 60 % 60, 2);
  out += ':';
  append_padded(out, seconds % 60, 2);
  if (nanos % kNanosPerSecond == 0) return;
  out += '.';
  append_padded(out, nanos % kNanosPerSecond, 9);
  while (out.back() == '0') out.pop_back();
}

int read_number(TextCursor& text, int most) {
  if (!is_digit(text.peek())) return -1;
  int value = 0;
  for (int i = 0; i < most && is_digit(text.peek()); ++i) {
    value = (value * 10) + (text.next() - '0');
  }
  return value;
}

i64 read_fraction(TextCursor& text) {
  i64 nanos = 0;
  for (i64 unit = kNanosPerSecond / 10; is_digit(text.peek()); unit /= 10) {
    nanos += unit * (text.next() - '0');
  }
  return nanos;
}

std::optional<i64> read_zone(TextCursor& text) {
  if (text.done() || text.accept('Z') || text.accept_ignoring_case(" utc")) return 0;
  const bool west = text.accept('-');
  if (!west && !text.accept('+')) return 0;
  i64 seconds = 0;
  for (const i64 unit : {3600, 60, 1}) {
    const bool promised = unit == 3600 || text.accept(':');
    if (!is_digit(text.peek()) || !is_digit(text.peek(1))) {
      if (promised) return std::nullopt;
      break;
    }
    seconds += unit * read_number(text, 2);
  }
  return west ? -seconds : seconds;
}

void append_temporal(std::string& out, i64 value, TypeId type) {
  if (is_infinite(value, type)) {
    out += value < 0 ? "-infinity" : "infinity";
    return;
  }
  if (type == TypeId::Date) {
    append_date(out, value);
    return;
  }
  const i64 per_day = Type(type).units_per_day();
  append_date(out, floor_div(value, per_day));
  out += ' ';
  append_time(out, floor_mod(value, per_day) * (kNanosPerDay / per_day));
  if (type == TypeId::TimestampTz) out += "+00";
}

std::optional<i64> parse_time_of_day(std::string_view text) {
  TextCursor cursor{text};
  const std::optional<i64> nanos = read_time(cursor);
  if (nanos && read_zone(cursor) && cursor.finish()) return *nanos / kNanosPerMicro;
  const std::optional<i64> moment = parse_temporal(text, TypeId::Timestamp);
  return moment ? std::optional(floor_mod(*moment, kMicrosPerDay)) : std::nullopt;
}

std::optional<i64> parse_temporal(std::string_view text, TypeId type) {
  TextCursor cursor{text};
  const std::optional<i64> days = read_date(cursor);
  if (!days) return std::nullopt;
  // Whatever follows a date is ignored.
  if (type == TypeId::Date) return if_finite(*days, type);
  const bool has_time = cursor.accept(' ') || cursor.accept('T');
  if (!has_time && !cursor.done()) return std::nullopt;
  const std::optional<i64> nanos = has_time ? read_time(cursor) : 0;
  const std::optional<i64> zone = read_zone(cursor);
  if (!nanos || !zone || !cursor.finish()) return std::nullopt;
  // DuckDB drops the offset of a TIMESTAMP, but moves the other two to UTC.
  if (type != TypeId::TimestampNs) {
    const i64 offset = type == TypeId::Timestamp ? 0 : *zone * kMicrosPerSecond;
    return if_finite((i128{*days} * kMicrosPerDay) + (*nanos / kNanosPerMicro) - offset, type);
  }
  return if_finite((i128{*days} * kNanosPerDay) + *nanos - i128{*zone} * kNanosPerSecond, type);
}

}  // namespace sluice
