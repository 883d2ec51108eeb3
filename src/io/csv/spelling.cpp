#include "io/csv/spelling.h"

#include <fast_float/fast_float.h>

#include <optional>

#include "base/error.h"
#include "table/calendar.h"
#include "table/catalog.h"

namespace sluice::io::csv {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

constexpr size_t kDateLength = std::string_view("2001-02-03").size();

// Negative unless both bytes are digits.
int two_digits(std::string_view text, size_t at) {
  if (!is_digit(text[at]) || !is_digit(text[at + 1])) return -1;
  return ((text[at] - '0') * 10) + (text[at + 1] - '0');
}

// Microseconds in ".123". A TIMESTAMP would lose anything finer.
std::optional<i64> iso_fraction(std::string_view text) {
  if (text.size() < 2 || text.front() != '.') return std::nullopt;
  i64 micros = 0;
  i64 unit = kMicrosPerSecond;
  for (const char byte : text.substr(1)) {
    unit /= 10;
    if (!is_digit(byte) || (unit == 0 && byte != '0')) return std::nullopt;
    micros += unit * (byte - '0');
  }
  return micros;
}

// Microseconds in "04:05", "04:05:06" or "04:05:06.789". A zone is refused, as it would be lost.
std::optional<i64> iso_time(std::string_view text) {
  const bool has_seconds = text.size() >= 8 && text[5] == ':';
  if ((text.size() != 5 && !has_seconds) || text[2] != ':') return std::nullopt;
  const int hour = two_digits(text, 0);
  const int minute = two_digits(text, 3);
  const int second = has_seconds ? two_digits(text, 6) : 0;
  const std::optional<i64> fraction = text.size() > 8 ? iso_fraction(text.substr(8)) : 0;
  if (!fraction || (hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  return (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + (second * kMicrosPerSecond) +
         *fraction;
}

struct Moment {
  CivilDate date;
  i64 micros = 0;  // Since midnight.
};

// "2001-02-03", perhaps followed by a space or a T, and a time.
std::optional<Moment> iso_moment(std::string_view text) {
  if (text.size() < kDateLength || text[4] != '-' || text[7] != '-') return std::nullopt;
  const int century = two_digits(text, 0);
  const int year = two_digits(text, 2);
  const CivilDate date{(century * 100) + year, two_digits(text, 5), two_digits(text, 8)};
  if ((century | year) < 0 || date.month < 1 || date.month > 12 || date.day < 1 ||
      (date.day > 28 && date.day > days_in_month(date.year, date.month))) {
    return std::nullopt;
  }
  if (text.size() == kDateLength) return Moment{date};
  if (text[kDateLength] != ' ' && text[kDateLength] != 'T') return std::nullopt;
  const std::optional<i64> micros = iso_time(text.substr(kDateLength + 1));
  if (!micros) return std::nullopt;
  return Moment{date, *micros};
}

Kinds temporal_kind(std::string_view text) {
  if (!iso_moment(text)) return kWords;
  return text.size() == kDateLength ? kDate : kTimestamp;
}

Kinds word_kind(std::string_view text) {
  if (text.size() > std::string_view("-infinity").size()) return kWords;
  const std::string word = fold_name(text);
  if (word == "true" || word == "false") return kBoolean;
  return !word.ends_with(')') && parse_whole<double>(word) ? kReal : kWords;
}

}  // namespace

Kinds kind_of(std::string_view text) {
  constexpr size_t kSafeDigits = 18;
  if (text.empty()) return 0;
  const size_t first = text.front() == '-' ? 1 : 0;
  size_t end = first;
  while (end < text.size() && is_digit(text[end])) ++end;
  const size_t digits = end - first;
  const bool padded = digits > 1 && text[first] == '0';
  if (end == text.size()) {
    if (digits == 0) return kWords;
    return !padded && (digits <= kSafeDigits || parse_whole<i64>(text)) ? kInteger : kIdentifier;
  }
  if (text[end] == '-') return temporal_kind(text);
  if (digits == 0 && text[end] != '.') return word_kind(text);
  if (!parse_whole<double>(text)) return kWords;
  return padded ? kIdentifier : kReal;
}

Type type_for(Kinds kinds) {
  switch (kinds) {
    case 0: return TypeId::Null;
    case kBoolean: return TypeId::Boolean;
    case kInteger: return TypeId::BigInt;
    case kReal:
    case kReal | kInteger: return TypeId::Double;
    case kDate: return TypeId::Date;
    case kTimestamp:
    case kTimestamp | kDate: return TypeId::Timestamp;
    default: return TypeId::Text;
  }
}

i64 integral_value(std::string_view text, Type type) {
  if (type.id == TypeId::BigInt) {
    if (const std::optional<i64> value = parse_whole<i64>(text)) return *value;
  } else if (type.id == TypeId::Boolean) {
    return text.front() == 't' || text.front() == 'T' ? 1 : 0;
  } else if (const std::optional<Moment> moment = iso_moment(text)) {
    const i64 days = days_from_civil(moment->date);
    return type.id == TypeId::Date ? days : (days * kMicrosPerDay) + moment->micros;
  }
  fail(ErrorKind::File, "'{}' is not a {}", text, type.name());
}

double real_value(std::string_view text) {
  if (const std::optional<double> value = parse_whole<double>(text)) return *value;
  fail(ErrorKind::File, "'{}' is not a DOUBLE", text);
}

}  // namespace sluice::io::csv
