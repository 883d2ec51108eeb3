#include "types/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice {
namespace {

// The usual spelling: a sign, at most 18 digits, and no more decimals than the scale.
std::optional<i64> read_plain(std::string_view text, int scale) {
  TextCursor cursor{text};
  const bool negative = cursor.accept('-');
  if (cursor.rest.size() + static_cast<size_t>(scale) > 18 || !is_digit(cursor.peek())) {
    return std::nullopt;
  }
  i64 value = 0;
  while (is_digit(cursor.peek())) value = (value * 10) + (cursor.next() - '0');
  cursor.accept('.');
  for (int place = 0; place < scale; ++place) {
    value = (value * 10) + (is_digit(cursor.peek()) ? cursor.next() - '0' : 0);
  }
  if (!cursor.done()) return std::nullopt;
  return negative ? -value : value;
}

// An underscore may stand between two digits.
void read_digits(TextCursor& text, std::string& digits) {
  while (is_digit(text.peek())) {
    digits += text.next();
    if (is_digit(text.peek(1))) text.accept('_');
  }
}

std::optional<i64> read_exponent(TextCursor& text) {
  constexpr i64 kLargest = 32767;
  if (!text.accept('e') && !text.accept('E')) return 0;
  const bool negative = text.accept('-');
  if (!negative) text.accept('+');
  if (!is_digit(text.peek())) return std::nullopt;
  i64 exponent = 0;
  while (is_digit(text.peek()) && exponent <= kLargest) {
    exponent = (exponent * 10) + (text.next() - '0');
  }
  if (exponent > kLargest) return std::nullopt;
  return negative ? -exponent : exponent;
}

// The first `count` digits, padded with zeros and rounded half up. Nothing when far too large.
std::optional<u128> leading_digits(std::string_view digits, i64 count) {
  const auto digit = [&](i64 place) {
    const bool inside = place >= 0 && place < std::ssize(digits);
    return static_cast<unsigned>(inside ? digits[static_cast<size_t>(place)] - '0' : 0);
  };
  u128 value = 0;
  for (i64 place = 0; place < count; ++place) {
    if (value > static_cast<u128>(kMaxI128 / 10)) return std::nullopt;
    value = (value * 10) + digit(place);
  }
  return value + (digit(count) >= 5 ? 1 : 0);
}

struct Scientific {
  bool negative;
  std::string digits;
  i64 point;  // How many digits stand before it, once the exponent has moved it.
};

std::optional<Scientific> split_scientific(TextCursor text) {
  const bool negative = text.accept('-');
  if (!negative) text.accept('+');
  std::string digits;
  read_digits(text, digits);
  const i64 whole = std::ssize(digits);
  if (text.accept('.')) read_digits(text, digits);
  const std::optional<i64> exponent = read_exponent(text);
  if (digits.empty() || !exponent || !text.finish()) return std::nullopt;
  return Scientific{negative, std::move(digits), whole + *exponent};
}

std::optional<i128> read_scientific(TextCursor text, Type type) {
  const std::optional<Scientific> number = split_scientific(text);
  if (!number) return std::nullopt;
  const auto& [negative, digits, point] = *number;
  if (negative && type.is_unsigned() && digits.find_first_not_of('0') != std::string::npos) {
    return std::nullopt;
  }
  const std::optional<u128> size = leading_digits(digits, point + type.scale);
  if (!size || *size > magnitude(negative ? kMinI128 : kMaxI128)) return std::nullopt;
  return static_cast<i128>(negative ? -*size : *size);
}

std::optional<i128> read_in_radix(TextCursor text, int radix) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  i128 value = 0;
  do {
    const size_t digit = kDigits.find(to_lower(text.peek()));
    if (digit >= static_cast<size_t>(radix) || value >> 64 != 0) return std::nullopt;
    value = (value * radix) + static_cast<int>(digit);
    text.next();
  } while (text.accept('_') || !text.done());
  return value;
}

std::optional<i128> read_any(std::string_view text, Type type) {
  TextCursor cursor{text};
  cursor.skip_spaces();
  if (type.is_integer() && type.id != TypeId::HugeInt) {
    if (cursor.accept_ignoring_case("0x")) return read_in_radix(cursor, 16);
    if (cursor.accept_ignoring_case("0b")) return read_in_radix(cursor, 2);
  }
  return read_scientific(cursor, type);
}

// Nothing unless the whole text is a number. One too large is infinite, and one too small is zero.
template <typename Real>
std::optional<double> read_real(std::string_view text) {
  Real value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Without the white space around it, its plus sign and its underscores between digits.
std::string bare_number(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  TextCursor cursor{text};
  cursor.skip_spaces();
  cursor.accept('+');
  std::string bare;
  for (read_digits(cursor, bare); !cursor.done(); read_digits(cursor, bare)) bare += cursor.next();
  return bare;
}

}  // namespace

void append_exact(std::string& out, i128 value, Type type) {
  std::array<char, 40> buffer{};
  const u128 size = magnitude(value);
  const char* const end =
      size >> 64 == 0
          ? std::to_chars(buffer.data(), buffer.data() + buffer.size(), static_cast<u64>(size)).ptr
          : fmt::format_to(buffer.data(), "{}", size);
  const std::string_view digits(buffer.data(), static_cast<size_t>(end - buffer.data()));
  const size_t whole = digits.size() - std::min<size_t>(digits.size(), type.scale);
  if (value < 0) out += '-';
  out += digits.substr(0, whole);
  if (type.scale == 0) return;
  if (whole == 0 && type.precision > type.scale) out += '0';
  out += '.';
  out.append(type.scale - (digits.size() - whole), '0');
  out += digits.substr(whole);
}

std::optional<i128> parse_exact(std::string_view text, Type type) {
  std::optional<i128> value = read_plain(text, type.scale);
  if (!value) value = read_any(text, type);
  if (!value || !type.range().contains({*value, *value})) return std::nullopt;
  return value;
}

bool is_rounded_by(std::string_view text, Type type) {
  TextCursor cursor{text};
  cursor.skip_spaces();
  const std::optional<Scientific> number = split_scientific(cursor);
  if (!number) return false;
  const auto kept = static_cast<size_t>(std::max<i64>(number->point + type.scale, 0));
  return number->digits.find_first_not_of('0', kept) != std::string::npos;
}

void append_real(std::string& out, double value, Type type) {
  const size_t start = out.size();
  // fmt would switch a float to an exponent sooner than a double. Nine digits survive the detour.
  if (type.id == TypeId::Float && std::isfinite(value)) {
    value = read_real<double>(fmt::to_string(static_cast<float>(value))).value_or(value);
  }
  fmt::format_to(std::back_inserter(out), "{}", value);
  if (out.find_first_of(".en", start) == std::string::npos) out += ".0";
}

std::optional<double> parse_real(std::string_view text, Type type) {
  const auto read = type.id == TypeId::Float ? read_real<float> : read_real<double>;
  const std::optional<double> value = read(text);
  return value ? value : read(bare_number(text));
}

}  // namespace sluice
