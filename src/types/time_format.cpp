#include "types/time_format.h"

#include <array>
#include <span>

#include "base/error.h"
#include "types/time_text.h"

namespace sluice {
namespace {

constexpr std::string_view kReadable = "aAbBhdmyYHIpMSfgjz";
constexpr std::string_view kOnlyWritable = "wuGUWVZP";
constexpr std::string_view kUnpadded = "dmyHIMSj";

constexpr std::array<std::string_view, 7> kWeekdays = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 12> kMonths = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<std::string_view, 2> kHalves = {"AM", "PM"};

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// %A and %B give a whole name, and their small letters its first three.
std::string_view as_long_as(char letter, std::string_view name) {
  return is_among(letter, "AB") ? name : name.substr(0, 3);
}

struct Moment {
  i64 days;
  i64 micros;  // Since midnight.
  CivilDate date = civil_from_days(days);
};

struct Number {
  i64 value;
  size_t width;
};

Number number_for(char letter, const Moment& moment) {
  const auto& [days, micros, date] = moment;
  const i64 hour = micros / kMicrosPerHour;
  switch (letter) {
    case 'w': return {iso_weekday(days) % 7, 1};
    case 'u': return {iso_weekday(days), 1};
    case 'd': return {date.day, 2};
    case 'm': return {date.month, 2};
    case 'y': return {std::abs(date.year) % 100, 2};
    case 'Y': return {date.year, date.year < 0 ? 1U : 4U};
    case 'G': return {iso_year(days), iso_year(days) < 0 ? 1U : 4U};
    case 'H': return {hour, 2};
    case 'I': return {((hour + 11) % 12) + 1, 2};
    case 'M': return {micros / kMicrosPerMinute % 60, 2};
    case 'S': return {micros / kMicrosPerSecond % 60, 2};
    case 'f': return {micros % kMicrosPerSecond, 6};
    case 'g': return {micros % kMicrosPerSecond / 1000, 3};
    case 'j': return {day_of_year(days), 3};
    case 'U': return {(day_of_year(days) + 6 - (iso_weekday(days) % 7)) / 7, 2};
    case 'W': return {(day_of_year(days) + 7 - iso_weekday(days)) / 7, 2};
    default: return {iso_week(days), 2};
  }
}

std::optional<std::string_view> word_for(char letter, const Moment& moment, bool has_zone) {
  switch (letter) {
    case 'a':
    case 'A':
      return as_long_as(letter, kWeekdays[static_cast<size_t>(iso_weekday(moment.days) - 1)]);
    case 'b':
    case 'h':
    case 'B': return as_long_as(letter, kMonths[static_cast<size_t>(moment.date.month - 1)]);
    case 'p': return kHalves[2 * moment.micros < kMicrosPerDay ? 0 : 1];
    case 'P': return 2 * moment.micros < kMicrosPerDay ? "am" : "pm";
    case 'z': return "+00";
    case 'Z': return has_zone ? "UTC" : "";
    default: return std::nullopt;
  }
}

// What text has said so far.
class Reading {
 public:
  explicit Reading(TextCursor& text) : text_(text) {}

  bool read(char letter) {
    switch (letter) {
      case 'a':
      case 'A': return name(letter, kWeekdays) >= 0;
      case 'b':
      case 'h':
      case 'B': month_ = name(letter, kMonths) + 1; return month_ > 0;
      case 'p': half_ = name(letter, kHalves); return half_ >= 0;
      case 'd': return number(day_, 2, {1, 31});
      case 'm': return number(month_, 2, {1, 12});
      case 'j': return number(day_of_year_, 3, {1, 366});
      case 'Y': return number(year_, 4, {0, 9999});
      case 'y': return year_of_century();
      case 'H': return number(hour_, 2, {0, 23});
      case 'I': return number(hour_, 2, {1, 12});
      case 'M': return number(minute_, 2, {0, 59});
      case 'S': return number(second_, 2, {0, 59});
      case 'z': return offset();
      default: return fraction(letter == 'f' ? 6 : 3);
    }
  }

  [[nodiscard]] std::optional<i64> time() const {
    const CivilDate date{year_, std::max(month_, 1), std::max(day_, 1)};
    if (date.day > days_in_month(date.year, date.month) || (half_ >= 0 && hour_ > 12))
      return std::nullopt;
    const bool counts_days = day_of_year_ != 0 && month_ == 0 && day_ == 0;
    const i64 days = days_from_civil(date) + (counts_days ? day_of_year_ - 1 : 0);
    const i64 hour = half_ < 0 ? hour_ : (hour_ % 12) + (12 * half_);
    const i64 seconds = (((((days * 24) + hour) * 60) + minute_) * 60) + second_ - offset_;
    return (seconds * kMicrosPerSecond) + micros_;
  }

 private:
  int name(char letter, std::span<const std::string_view> names) {
    for (size_t index = 0; index < names.size(); ++index) {
      if (text_.accept_ignoring_case(as_long_as(letter, names[index])))
        return static_cast<int>(index);
    }
    return -1;
  }

  bool number(int& field, int digits, Interval range) {
    field = read_number(text_, digits);
    return range.contains({field, field});
  }

  bool year_of_century() {
    if (!number(year_, 2, {0, 99})) return false;
    year_ = year_in_century(year_);
    return true;
  }

  bool fraction(size_t most_digits) {
    TextCursor digits{text_.rest.substr(0, most_digits)};
    const size_t offered = digits.rest.size();
    micros_ = read_fraction(digits) / kNanosPerMicro;
    text_.rest.remove_prefix(offered - digits.rest.size());
    return digits.rest.size() < offered;
  }

  bool offset() {
    if (text_.peek() != '+' && text_.peek() != '-') return false;
    const std::optional<i64> seconds = read_zone(text_);
    offset_ = seconds.value_or(0);
    return seconds.has_value();
  }

  TextCursor& text_;
  int year_ = 1900;
  int month_ = 0;  // These three are 0 until they are read.
  int day_ = 0;
  int day_of_year_ = 0;
  int hour_ = 0;
  int half_ = -1;
  int minute_ = 0;
  int second_ = 0;
  i64 micros_ = 0;
  i64 offset_ = 0;
};

}  // namespace

TimeFormat::TimeFormat(std::string_view format, Use use) {
  if (format.empty()) fail(ErrorKind::Binding, "the format of a time cannot be empty");
  add(format, use);
}

void TimeFormat::add(std::string_view format, Use use) {
  for (TextCursor text{format}; !text.done();) {
    if (!text.accept('%') || text.peek() == '%') {
      pieces_.push_back({text.next()});
      continue;
    }
    const bool is_padded = !text.accept('-');
    const bool in_capitals = use == Use::Write && text.accept('^');
    if (text.done()) fail(ErrorKind::Binding, "the format '{}' ends within a specifier", format);
    const char letter = text.next();
    const bool is_known = is_padded ? is_among(letter, kReadable) ||
                                          (use == Use::Write && is_among(letter, kOnlyWritable))
                                    : is_among(letter, kUnpadded);
    if (is_known) {
      pieces_.push_back({letter, true, is_padded, in_capitals});
    } else if (is_padded && is_among(letter, "cxXT")) {
      add(letter == 'c' ? "%x %X" : (letter == 'x' ? "%Y-%m-%d" : "%H:%M:%S"), use);
    } else {
      fail(ErrorKind::Unsupported, "the specifier %{}{} in '{}' is not supported by {}",
           is_padded ? "" : "-", letter > ' ' && letter <= '~' ? letter : '?', format,
           use == Use::Write ? "strftime" : "strptime");
    }
  }
}

DatePart TimeFormat::finest_unit() const {
  using Letters = std::pair<std::string_view, DatePart>;
  static constexpr auto kUnits = std::to_array<Letters>({{"yYzZ", DatePart::Year},
                                                         {"bBhm", DatePart::Month},
                                                         {"aAwudjGUWV", DatePart::Day},
                                                         {"HIpP", DatePart::Hour},
                                                         {"M", DatePart::Minute},
                                                         {"S", DatePart::Second},
                                                         {"fg", DatePart::Microsecond}});
  DatePart finest = DatePart::Year;
  for (const Piece& piece : pieces_) {
    for (const auto& [letters, unit] : kUnits) {
      if (piece.is_specifier && is_among(piece.letter, letters)) finest = std::max(finest, unit);
    }
  }
  return finest;
}

bool TimeFormat::has_offset() const {
  return std::ranges::any_of(
      pieces_, [](const Piece& piece) { return piece.is_specifier && piece.letter == 'z'; });
}

std::optional<bool> TimeFormat::is_day_first() const {
  const auto find = [this](char letter) {
    return std::ranges::find_if(
        pieces_, [&](const Piece& piece) { return piece.is_specifier && piece.letter == letter; });
  };
  if (find('d') == pieces_.end() || find('m') == pieces_.end()) return std::nullopt;
  return find('d') < find('m');
}

void TimeFormat::write(std::string& out, i64 time, bool has_zone) const {
  const Moment moment{floor_div(time, kMicrosPerDay), floor_mod(time, kMicrosPerDay)};
  for (const auto& [letter, is_specifier, is_padded, in_capitals] : pieces_) {
    if (!is_specifier) {
      out += letter;
    } else if (const std::optional<std::string_view> word = word_for(letter, moment, has_zone)) {
      for (const char own : *word)
        out += in_capitals && own >= 'a' ? static_cast<char>(own - 32) : own;
    } else {
      const Number number = number_for(letter, moment);
      append_padded(out, number.value, is_padded ? number.width : 1);
    }
  }
}

// A run of spaces in the format stands for any run in the text.
std::optional<i64> TimeFormat::read(std::string_view text) const {
  TextCursor cursor{text};
  cursor.skip_spaces();
  Reading reading(cursor);
  bool is_after_space = false;
  for (const Piece& piece : pieces_) {
    const bool wants_space = !piece.is_specifier && is_space(piece.letter);
    if (wants_space) {
      if (!is_after_space && !is_space(cursor.peek())) return std::nullopt;
      cursor.skip_spaces();
    } else if (!(piece.is_specifier ? reading.read(piece.letter) : cursor.accept(piece.letter))) {
      return std::nullopt;
    }
    is_after_space = wants_space;
  }
  return cursor.finish() ? reading.time() : std::nullopt;
}

int read_month_name(TextCursor& text) {
  for (int month = 1; const std::string_view name : kMonths) {
    if (text.accept_ignoring_case(name) || text.accept_ignoring_case(as_long_as('b', name)))
      return month;
    ++month;
  }
  return 0;
}

}  // namespace sluice
