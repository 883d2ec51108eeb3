#include "io/textual/reading.h"

#include <fmt/format.h>

#include "base/error.h"
#include "io/textual/moments.h"
#include "io/textual/numbers.h"
#include "table/calendar.h"

namespace sluice::io::textual {
namespace {

constexpr Kinds kMarks = kPointMark | kCommaMark;
constexpr Kinds kMarksInDoubt = kPointInDoubt | kCommaInDoubt;
constexpr Kinds kOrders = kDayFirst | kMonthFirst;

Kinds of_values(Kinds kinds) { return kinds & ~(kMissing | kOtherDate | kOtherTimestamp); }
bool is_within(Kinds kinds, Kinds family) { return (of_values(kinds) & ~family) == 0; }

// What the whole file shows of its habits.
struct Habits {
  const Spelling& spelling;
  char delimiter;
  Kinds marks = 0;
  Kinds orders = 0;
  Kinds told_order = 0;
};

Kinds marks_if_numbers(Kinds kinds) {
  return (kinds & kMarks) | ((kinds & kLikeList) != 0 ? kCommaMark : 0);
}

// In a file with commas between its fields, "3,10" is as likely a list.
Kinds marks_in(Kinds kinds, char delimiter) {
  return delimiter == ',' ? kinds & kMarks : marks_if_numbers(kinds);
}

// One of `kMarks` if it is settled, and both if the column is no number.
Kinds mark_of(Kinds kinds, const Habits& file) {
  const Kinds own = marks_if_numbers(kinds);
  if (file.spelling.decimal_mark)
    return own | (file.spelling.decimal_mark == '.' ? kPointMark : kCommaMark);
  if (own != 0) return marks_in(kinds, file.delimiter) != 0 || file.marks == kCommaMark ? own : 0;
  if ((kinds & kMarksInDoubt) == 0 || file.marks == kPointMark) return kPointMark;
  if ((kinds & kPointInDoubt) == 0) return file.marks == kCommaMark ? kCommaMark : 0;
  // 1.234 is an ordinary number, until something speaks for decimal commas.
  if (file.marks == kCommaMark) return file.delimiter == ';' ? kCommaMark : 0;
  return file.delimiter != ';' && (kinds & kCommaInDoubt) == 0 ? kPointMark : 0;
}

Reading settle_numbers(Kinds kinds, const Habits& file) {
  const Kinds mark = mark_of(kinds, file);
  if (mark == kMarks) return {TypeId::Text};
  if (mark == 0)
    return {.type = TypeId::Text,
            .doubt = (kinds & kLikeList) != 0 ? kLikeList : kinds & kMarksInDoubt};
  const char decimal_mark = mark == kPointMark ? '.' : ',';
  if ((kinds & (kReal | (mark == kPointMark ? kPointInDoubt : kCommaInDoubt))) != 0)
    return {(kinds & kLongInteger) != 0 ? TypeId::Text : TypeId::Double, decimal_mark};
  if ((kinds & kLikePhone) != 0 && file.spelling.has_thousands != true) return {TypeId::Text};
  return {TypeId::BigInt, decimal_mark};
}

Reading settle_moments(Kinds kinds, const Habits& file) {
  const bool is_zoned = (kinds & kZoned) != 0;
  if (is_zoned && (kinds & (kDate | kTimestamp)) != 0) return {TypeId::Text};
  Kinds order = kinds & kOrders;
  if (order != 0 && file.told_order != kOrders) order |= file.told_order;
  if (order == 0) order = (kinds & kOrderInDoubt) != 0 ? file.orders : kDayFirst;
  Kinds doubt = kinds & kShortYear;
  if (doubt == 0 && (order == 0 || order == kOrders))
    doubt = (kinds & kOrders) != 0 ? kOrders : kOrderInDoubt;
  if (doubt != 0) return {.type = TypeId::Text, .doubt = doubt};
  const Type with_time = is_zoned ? TypeId::TimestampTz : TypeId::Timestamp;
  return {.type = (kinds & (kTimestamp | kZoned)) != 0 ? with_time : TypeId::Date,
          .is_day_first = order == kDayFirst};
}

Reading settle_column(Kinds kinds, const Habits& file) {
  const Spelling& spelling = file.spelling;
  if (of_values(kinds) == 0) return {TypeId::Null};
  if (spelling.date_format && (kinds & kOtherDate) == 0)
    return {.type = TypeId::Date, .format = &*spelling.date_format};
  if (spelling.timestamp_format && (kinds & kOtherTimestamp) == 0) {
    const TimeFormat& format = *spelling.timestamp_format;
    return {.type = format.has_offset() ? TypeId::TimestampTz : TypeId::Timestamp,
            .format = &format};
  }
  if (is_within(kinds, kBoolean)) return {TypeId::Boolean};
  if (is_within(kinds, kNumbers)) return settle_numbers(kinds, file);
  if (is_within(kinds, kMoments)) return settle_moments(kinds, file);
  return {TypeId::Text};
}

Kinds order_in_formats(const Spelling& spelling) {
  Kinds orders = 0;
  for (const auto* const format : {&spelling.date_format, &spelling.timestamp_format}) {
    const std::optional<bool> is_day_first = *format ? (*format)->is_day_first() : std::nullopt;
    if (is_day_first) orders |= *is_day_first ? kDayFirst : kMonthFirst;
  }
  return orders;
}

bool read_moment(const Reading& reading, std::string_view text, i64& value) {
  if (reading.format != nullptr) {
    const std::optional<i64> micros = reading.format->read(text);
    if (!micros) return false;
    value = *micros;
  } else if (!read_micros(text, reading.is_day_first, value)) {
    return false;
  }
  if (reading.type.id == TypeId::Date) value = floor_div(value, kMicrosPerDay);
  return true;
}

bool read_boolean(std::string_view text, i64& value) {
  value = equal_ignoring_case(text, "true") ? 1 : 0;
  return value == 1 || equal_ignoring_case(text, "false");
}

[[gnu::noinline]] void require_missing(std::string_view text, Type type) {
  if (text.empty() || missing_kind(text) != 0) return;
  fail(ErrorKind::File, "it changed while it was being read: '{}' is no {}", text, type.name());
}

std::string meanings_of(Kinds doubt, std::string_view text, std::string_view function) {
  if ((doubt & kMarksInDoubt) != 0) {
    return fmt::format(
        "'{}' may have a decimal mark or a thousands separator; use {} with "
        "decimal_separator = '.' or ','",
        text, function);
  }
  if (doubt == kLikeList) {
    return fmt::format(
        "'{}' may be a number or a list; use {} with decimal_separator = ',' for a number, or '.' "
        "for text",
        text, function);
  }
  if (doubt == kOrders) {
    return fmt::format(
        "'{}' and other dates, or their format, differ on whether the day is first; correct them, "
        "or use {} with all_varchar = true",
        text, function);
  }
  const size_t first = text.find_first_of("/-. ");
  const bool has_time = text.find(':') != std::string_view::npos;
  if (doubt == kShortYear) {
    return fmt::format(
        "'{}' does not show its century, or which number is the year; use {} with {}, or "
        "all_varchar = true for text",
        text, function,
        has_time ? "a timestampformat such as '%m/%d/%y %H:%M'"
                 : "a dateformat such as '%m/%d/%y'");
  }
  return fmt::format(
      "'{0}' may have the day or the month first; use {1} with dateformat = '%d{2}%m{2}%Y' or "
      "'%m{2}%d{2}%Y'",
      text, function, text.substr(first, 1));
}

}  // namespace

bool Reading::read(std::string_view text, i64& value) const {
  const bool is_read = type.id == TypeId::BigInt    ? read_integer(text, decimal_mark, value)
                       : type.id == TypeId::Boolean ? read_boolean(text, value)
                                                    : read_moment(*this, text, value);
  if (!is_read) require_missing(text, type);
  return is_read;
}

bool Reading::read(std::string_view text, double& value) const {
  if (read_real(text, decimal_mark, value)) return true;
  require_missing(text, TypeId::Double);
  return false;
}

std::vector<Reading> settle(std::span<const Kinds> columns, const Options& options,
                            char delimiter) {
  if (options.all_varchar) return std::vector(columns.size(), Reading{TypeId::Text});
  const Spelling& spelling = options.spelling;
  const Kinds told_order = order_in_formats(spelling);
  Habits file{spelling, delimiter, 0, told_order, told_order};
  for (const Kinds kinds : columns) {
    if (is_within(kinds, kNumbers)) file.marks |= marks_in(kinds, delimiter);
    if (is_within(kinds, kMoments) && (kinds & kShortYear) == 0) file.orders |= kinds & kOrders;
  }
  std::vector<Reading> readings;
  readings.reserve(columns.size());
  for (const Kinds kinds : columns) readings.push_back(settle_column(kinds, file));
  return readings;
}

std::string explain_doubt(Kinds doubt, std::string_view column, std::string_view text,
                          std::string_view function) {
  return fmt::format("column \"{}\": {}", column, meanings_of(doubt, text, function));
}

}  // namespace sluice::io::textual
