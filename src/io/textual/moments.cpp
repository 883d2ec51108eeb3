#include "io/textual/moments.h"

#include <cstring>
#include <utility>

#include "types/calendar.h"
#include "types/time_format.h"
#include "types/time_text.h"

namespace sluice::io::textual {
namespace {

using Trait = DateLayout::Trait;

struct Moment {
  CivilDate date;  // Where the order is open, as if the day were first.
  i64 nanos = 0;   // Since midnight.
  Kinds kinds = 0;
  bool may_swap_month = false;
  bool may_swap_year = false;
};

bool is_real_day(const CivilDate& date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= days_in_month(date.year, date.month));
}

// Outside ISO 8601 only a likely year makes a date, so that 10.2.4711 stays a version.
bool is_likely_year(i64 year) { return year >= 1600 && year < 2300; }

Kinds reach_of(i64 year) { return year > 1677 && year < 2262 ? 0 : kFarYear; }

// Nothing if there is no such day.
[[gnu::always_inline]] inline std::optional<CivilDate> day_in(const Moment& moment,
                                                              DateOrder order) {
  CivilDate date = moment.date;
  if (order == DateOrder::Mdy && moment.may_swap_month) std::swap(date.day, date.month);
  if (order == DateOrder::Ymd && moment.may_swap_year) {
    date.year = std::exchange(date.day, static_cast<int>(date.year));
  } else if (order == DateOrder::Ymd && moment.may_swap_month) {
    return std::nullopt;
  }
  if ((moment.kinds & kShortYear) != 0) date.year = year_in_century(static_cast<int>(date.year));
  return is_real_day(date) ? std::optional(date) : std::nullopt;
}

// Zero if it is a date in no order.
Kinds with_orders(const Moment& moment) {
  if (!moment.may_swap_month && !moment.may_swap_year)
    return day_in(moment, DateOrder::Dmy) ? moment.kinds : 0;
  Kinds kinds = moment.kinds;
  std::optional<CivilDate> found;
  for (const DateOrder order : {DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd}) {
    const std::optional<CivilDate> day = day_in(moment, order);
    if (!day) kinds |= kind_against(order);
    if (day && found && (day->day != found->day || day->month != found->month))
      kinds |= kOrderMatters;
    if (day) found = day;
  }
  return found ? kinds : 0;
}

class MomentParser {
 public:
  MomentParser(std::string_view text, DateLayout* layout) : text_{text}, layout_(layout) {}

  bool parse(Moment& out) {
    const bool is_sound = date() && (text_.done() || time_and_zone());
    if ((moment_.kinds & (kTimestamp | kZoned)) == 0) moment_.kinds |= kDate;
    if ((moment_.kinds & kShortYear) == 0) moment_.kinds |= reach_of(moment_.date.year);
    out = moment_;
    return is_sound;
  }

 private:
  struct Digits {
    int value = 0;
    size_t count = 0;
  };

  void write(std::string_view format) {
    if (layout_ != nullptr) layout_->append(format);
  }
  void note(Trait trait, bool is_present) {
    if (layout_ != nullptr) layout_->note(trait, is_present);
  }
  void give_up() {
    if (layout_ != nullptr) layout_->give_up();
  }

  bool literal(char letter) {
    if (!text_.accept(letter)) return false;
    write({&letter, 1});
    return true;
  }

  Digits digits(size_t most) {
    Digits number;
    for (; number.count < most && is_digit(text_.peek()); ++number.count)
      number.value = (number.value * 10) + (text_.next() - '0');
    return number;
  }

  int placed(Digits number, std::string_view format, Trait bare) {
    write(format);
    if (number.value < 10) note(bare, number.count == 1);
    return number.value;
  }

  bool month_name() {
    const std::string_view start = text_.rest;
    moment_.date.month = read_month_name(text_);
    if (moment_.date.month == 0) return false;
    write("%b");
    const bool is_may = moment_.date.month == 5;
    if (!is_may) note(Trait::WholeMonthName, start.size() - text_.rest.size() > 3);
    note(Trait::CapitalMonth, start[1] != to_lower(start[1]));
    if (start[0] == to_lower(start[0])) give_up();
    return true;
  }

  bool last_year() {
    const Digits year = digits(4);
    moment_.date.year = year.value;
    write(year.count == 2 ? "%y" : "%Y");
    if (year.count == 2) moment_.kinds |= kShortYear;
    return year.count == 2 || is_likely_year(year.value);
  }

  // 2024-01-31, 2024/1/31 or 2024.01.31
  bool after_year(int year, char separator) {
    const Digits month = digits(2);
    moment_.date = {year, placed(month, "%m", Trait::BareMonth)};
    if (!literal(separator)) return false;
    const Digits day = digits(2);
    moment_.date.day = placed(day, "%d", Trait::BareDay);
    const bool is_padded = month.count + day.count == 4;
    if (separator == '-' && is_padded) {
      moment_.kinds &= ~kLocalDate;
      return true;
    }
    return is_likely_year(year) && (separator != '.' || is_padded);
  }

  // 31/01/2024, 1-31-2024 or 31.1.2024
  bool before_year(Digits first, char separator) {
    const Digits second = digits(2);
    moment_.date.month = placed(second, "%m", Trait::BareMonth);
    if (!literal(separator) || !last_year()) return false;
    moment_.may_swap_month = true;
    if (separator == '.') moment_.kinds |= kDotted;
    // 1.2.24 is a version.
    return (moment_.kinds & kShortYear) == 0 || separator == '/' || first.count + second.count == 4;
  }

  // Jan 31, 2024
  bool from_month() {
    if (!month_name() || !literal(' ')) return false;
    moment_.date.day = placed(digits(2), "%d", Trait::BareDay);
    literal(',');
    return literal(' ') && last_year();
  }

  bool date() {
    const Digits first = digits(4);
    if (first.count == 0) return from_month();
    const char separator = text_.peek();
    if (first.count == 4) {
      write("%Y");
    } else {
      moment_.date.day = placed(first, "%d", Trait::BareDay);
    }
    if (first.count == 3 ||
        (separator != '-' && separator != '/' && separator != '.' && separator != ' '))
      return false;
    literal(separator);
    bool is_sound = false;
    if (!is_digit(text_.peek())) {  // 31 Jan 2024 or 31-Jan-2024
      is_sound =
          first.count < 3 && separator != '.' && month_name() && literal(separator) && last_year();
    } else if (separator != ' ') {
      is_sound =
          first.count == 4 ? after_year(first.value, separator) : before_year(first, separator);
    }
    moment_.may_swap_year = (moment_.kinds & kShortYear) != 0 && first.count == 2;
    return is_sound;
  }

  bool sixtieths(i64 unit_micros, std::string_view format) {
    const Digits number = digits(2);
    moment_.nanos += unit_micros * kNanosPerMicro * number.value;
    write(format);
    return number.count == 2 && number.value < 60;
  }

  bool fraction() {
    const size_t before = text_.rest.size();
    const i64 nanos = read_fraction(text_);
    const size_t count = before - text_.rest.size();
    moment_.nanos += nanos;
    if (nanos % kNanosPerMicro != 0) moment_.kinds |= kNanos;
    count == 3 || count == 6 ? write(count == 3 ? "%g" : "%f") : give_up();
    return count != 0 && count <= 9;
  }

  // 4:05, 04:05:06.789 or 4:05:06 PM
  bool time() {
    const Digits first = digits(2);
    int hour = placed(first, "%H", Trait::BareHour);
    if (first.count == 0 || !literal(':') || !sixtieths(kMicrosPerMinute, "%M")) return false;
    if (literal(':') && (!sixtieths(kMicrosPerSecond, "%S") || (literal('.') && !fraction())))
      return false;
    const bool is_small = text_.peek(2) == 'm';
    const bool is_late = text_.accept_ignoring_case(" pm");
    if (is_late || text_.accept_ignoring_case(" am")) {
      if (hour < 1 || hour > 12) return false;
      hour = (hour % 12) + (is_late ? 12 : 0);
      write(" %p");
      note(Trait::SmallHalf, is_small);
    }
    moment_.nanos += hour * kMicrosPerHour * kNanosPerMicro;
    return hour < 24;
  }

  bool time_and_zone() {
    constexpr i64 kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
    literal(',');
    if (!literal(' ') && !literal('T')) return false;
    while (literal(' ')) {
    }
    if (!time()) return false;
    moment_.kinds |= text_.done() ? kTimestamp : kZoned;
    const std::string_view zone = text_.rest;
    if (text_.peek(1) == '+' || text_.peek(1) == '-') text_.accept(' ');
    const std::optional<i64> offset = read_zone(text_);
    if (!offset || !text_.done() || std::abs(*offset) >= kSecondsPerDay) return false;
    *offset == 0 ? write(zone) : give_up();
    moment_.nanos -= *offset * kMicrosPerSecond * kNanosPerMicro;
    return true;
  }

  TextCursor text_;
  DateLayout* layout_;
  Moment moment_{.kinds = kLocalDate};
};

// Eight bytes at once. `least` and `most` give each one's range.
class DigitPairs {
 public:
  DigitPairs(const char* text, const char* least, const char* most) {
    constexpr u64 kTops = 0x8080808080808080;
    const u64 digits = word_at(text) ^ word_at(least);
    is_sound_ = ((digits | (digits + (~kTops - (word_at(most) ^ word_at(least))))) & kTops) == 0;
    pairs_ = (digits * 10) + (digits >> 8);
  }

  [[nodiscard]] bool is_sound() const { return is_sound_; }
  // The number that two digits make, from this byte on.
  [[nodiscard]] int at(int byte) const { return static_cast<u8>(pairs_ >> (8 * byte)); }

 private:
  static u64 word_at(const char* text) {
    u64 word = 0;
    std::memcpy(&word, text, sizeof(word));
    return word;
  }

  u64 pairs_;
  bool is_sound_;
};

// Exactly 2024-01-31 or 2024-01-31 04:05:06, whose digits need no search.
[[gnu::always_inline]] inline bool read_usual(std::string_view text, Moment& moment) {
  constexpr size_t kDateBytes = 10;
  constexpr size_t kTimestampBytes = 19;
  if (text.size() != kDateBytes && text.size() != kTimestampBytes) return false;
  const DigitPairs date(text.data() + 2, "00-00-00", "99-19-39");
  if (!date.is_sound() || !is_digit(text[0]) || !is_digit(text[1])) return false;
  const int century = ((text[0] - '0') * 10) + (text[1] - '0');
  moment = {{(century * 100) + date.at(0), date.at(3), date.at(6)}, 0, kDate | kIsoDate};
  if (text.size() == kTimestampBytes) {
    const DigitPairs time(text.data() + kDateBytes + 1, "00:00:00", "29:59:59");
    if (!time.is_sound() || time.at(0) > 23 || (text[10] != ' ' && text[10] != 'T')) return false;
    const int seconds = (((time.at(0) * 60) + time.at(3)) * 60) + time.at(6);
    moment.nanos = seconds * kMicrosPerSecond * kNanosPerMicro;
    moment.kinds = kTimestamp | (text[10] == 'T' ? kIsoT : kIsoSpace);
  }
  return is_real_day(moment.date);
}

[[gnu::always_inline]] inline bool to_value(i64 day, i64 nanos, TypeId type, i64& value) {
  const i64 micros = floor_div(nanos, i64{kNanosPerMicro});
  if (!from_micros((day * kMicrosPerDay) + micros, type, value)) return false;
  return type != TypeId::TimestampNs ||
         !__builtin_add_overflow(value, nanos - (micros * kNanosPerMicro), &value);
}

[[gnu::noinline, gnu::flatten]] Kinds unusual_kind(std::string_view text, DateLayout* column) {
  Moment moment;
  DateLayout own;
  if (!MomentParser(text, column != nullptr ? &own : nullptr).parse(moment)) return 0;
  if (column != nullptr) column->merge(own);
  return with_orders(moment);
}

[[gnu::noinline, gnu::flatten]] bool read_unusual(std::string_view text,
                                                  std::optional<DateOrder> order, TypeId type,
                                                  i64& value) {
  Moment moment;
  if (!MomentParser(text, nullptr).parse(moment)) return false;
  if (!order && (moment.may_swap_month || (moment.kinds & kShortYear) != 0)) return false;
  const std::optional<CivilDate> day = day_in(moment, order.value_or(DateOrder::Dmy));
  return day && to_value(days_from_civil(*day), moment.nanos, type, value);
}

}  // namespace

bool from_micros(i64 micros, TypeId type, i64& value) {
  if (type == TypeId::TimestampNs) return !__builtin_mul_overflow(micros, kNanosPerMicro, &value);
  value = type == TypeId::Date ? floor_div(micros, kMicrosPerDay) : micros;
  return true;
}

Kinds moment_kind(std::string_view text, DateLayout* column) {
  Moment moment;
  return read_usual(text, moment) ? moment.kinds | reach_of(moment.date.year)
                                  : unusual_kind(text, column);
}

bool read_moment(std::string_view text, std::optional<DateOrder> order, TypeId type, i64& value) {
  Moment moment;
  return read_usual(text, moment)
             ? to_value(days_from_civil(moment.date), moment.nanos, type, value)
             : read_unusual(text, order, type, value);
}

}  // namespace sluice::io::textual
