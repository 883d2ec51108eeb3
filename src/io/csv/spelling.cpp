#include "io/csv/spelling.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "table/catalog.h"
#include "table/value_text.h"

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

// In a shape, 0 stands for any digit, and a space for a space or a T.
bool starts_like(std::string_view text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  bool fits = true;
  for (size_t at = 0; at < shape.size(); ++at) {
    const char byte = text[at] == 'T' ? ' ' : text[at];
    fits &= shape[at] == '0' ? is_digit(byte) : byte == shape[at];
  }
  return fits;
}

// A zone, or a fraction finer than microseconds, would be lost in a TIMESTAMP.
bool is_plain_time(std::string_view time) {
  constexpr std::string_view kMinutes = " 00:00";
  constexpr std::string_view kSeconds = " 00:00:00";
  if (time.size() == kMinutes.size()) return starts_like(time, kMinutes);
  if (!starts_like(time, kSeconds)) return false;
  const std::string_view fraction = time.substr(kSeconds.size());
  return fraction.empty() ||
         (starts_like(fraction, ".0") && std::ranges::all_of(fraction.substr(1), is_digit) &&
          fraction.find_first_not_of('0', 7) == std::string_view::npos);
}

Kinds temporal_kind(std::string_view text) {
  constexpr std::string_view kDateShape = "0000-00-00";
  if (!starts_like(text, kDateShape)) return kWords;
  if (text.size() == kDateShape.size()) return parse_integral(text, TypeId::Date) ? kDate : kWords;
  const bool valid =
      is_plain_time(text.substr(kDateShape.size())) && parse_integral(text, TypeId::Timestamp);
  return valid ? kTimestamp : kWords;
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
  } else if (const std::optional<i128> value = parse_integral(text, type)) {
    return static_cast<i64>(*value);
  }
  fail(ErrorKind::File, "'{}' is not a {}", text, type.name());
}

double real_value(std::string_view text) {
  if (const std::optional<double> value = parse_whole<double>(text)) return *value;
  fail(ErrorKind::File, "'{}' is not a DOUBLE", text);
}

}  // namespace sluice::io::csv
