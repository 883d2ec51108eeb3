#include "io/textual/numbers.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "types/text_cursor.h"
#include "types/type.h"

namespace sluice::io::textual {
namespace {

constexpr size_t kGroupDigits = 3;

bool read_plain(std::string_view text, i64& value) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && stop == text.data() + text.size();
}

bool read_plain(std::string_view text, double& value) {
  const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  // Older versions of the library give an infinity for a number that is too large.
  return error == std::errc{} && stop == text.data() + text.size() &&
         !(std::isinf(value) && is_digit(text.back()));
}

bool is_plain_real(std::string_view text) {
  double value = 0;
  return read_plain(text, value);
}

// Of digits without a leading zero.
Kinds integer_kind(std::string_view digits, bool is_negative) {
  const auto is_at_most = [digits](std::string_view most) {
    return digits.size() < most.size() || (digits.size() == most.size() && digits <= most);
  };
  if (is_at_most("9007199254740992")) return kInteger;
  const bool fits = is_at_most(is_negative ? "9223372036854775808" : "9223372036854775807");
  return fits ? kInteger | kLongInteger : kIdentifier;
}

size_t copy_digits(TextCursor& text, std::string& out) {
  const size_t before = out.size();
  while (is_digit(text.peek())) out += text.next();
  return out.size() - before;
}

std::string_view separator_at(std::string_view text, char decimal_mark) {
  for (const std::string_view separator :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"}) {
    if (text.starts_with(separator)) return separator;
  }
  return {};
}

struct Respelled {
  std::string plain;  // As C spells it.
  std::string_view separator;
  bool is_whole = true;
};

std::optional<Respelled> respell(std::string_view spelled, char decimal_mark) {
  TextCursor text{spelled};
  Respelled number;
  if (!text.accept('+') && (text.accept('-') || text.accept_ignoring_case("\u2212")))
    number.plain = "-";
  const bool starts_with_zero = text.peek() == '0';
  const size_t leading = copy_digits(text, number.plain);
  if (leading == 0 || (leading > 1 && starts_with_zero)) return std::nullopt;
  number.separator = separator_at(text.rest, decimal_mark);
  if (!number.separator.empty()) {
    if (starts_with_zero || leading > kGroupDigits) return std::nullopt;
    while (text.accept_ignoring_case(number.separator)) {
      if (copy_digits(text, number.plain) != kGroupDigits) return std::nullopt;
    }
  }
  if (text.accept(decimal_mark)) {
    number.plain += '.';
    number.is_whole = false;
    if (copy_digits(text, number.plain) == 0) return std::nullopt;
  }
  if (text.done()) return number;
  if (to_lower(text.peek()) != 'e' || !number.separator.empty()) return std::nullopt;
  number.plain += text.rest;
  number.is_whole = false;
  return number;
}

Kinds kind_with_mark(std::string_view text, char decimal_mark, bool has_thousands) {
  const std::optional<Respelled> number = respell(text, decimal_mark);
  if (!number || (!has_thousands && !number->separator.empty())) return 0;
  if (!number->is_whole) return is_plain_real(number->plain) ? kReal | kAnyScale : 0;
  const bool is_negative = number->plain.front() == '-';
  const Kinds integer =
      integer_kind(std::string_view(number->plain).substr(is_negative ? 1 : 0), is_negative);
  const bool is_like_address = std::ranges::count(text, '.') == 3 && text.front() <= '2';
  if (is_like_address || integer == kIdentifier) return kIdentifier;
  return text.front() == '+' || number->separator == " " ? kLikePhone | integer : integer;
}

// Whole numbers with commas between them.
bool is_like_list(std::string_view text) {
  return text.find_first_not_of("0123456789,") == std::string_view::npos && text.front() != '0' &&
         text.find(",0") == std::string_view::npos;
}

Kinds respelled_kind(std::string_view text, bool has_thousands) {
  const Kinds with_point = kind_with_mark(text, '.', has_thousands);
  const Kinds with_comma = kind_with_mark(text, ',', has_thousands);
  if (with_point == with_comma) return with_point;
  const bool may_be_list = is_like_list(text);
  if (with_point == 0) return with_comma | (may_be_list ? kLikeList : kCommaMark);
  if ((with_point & kReal) != 0)
    return with_comma == 0 ? with_point | kPointMark : kPointInDoubt | scale_kind(kGroupDigits);
  return (with_comma == 0 ? with_point | kCommaGroups : kCommaInDoubt | kAnyScale) |
         (may_be_list ? 0 : kNoList);
}

template <typename Number>
[[gnu::noinline]] bool read_respelled(std::string_view text, char decimal_mark, Number& value) {
  const std::optional<Respelled> number = respell(text, decimal_mark);
  return number && read_plain(number->plain, value);
}

}  // namespace

Kinds number_kind(std::string_view text, bool has_thousands) {
  const size_t first = text.front() == '-' ? 1 : 0;
  size_t end = first;
  while (end < text.size() && is_digit(text[end])) ++end;
  const size_t digits = end - first;
  const bool padded = digits > 1 && text[first] == '0';
  if (end == text.size()) {
    if (digits == 0) return 0;
    return padded ? kIdentifier : integer_kind(text.substr(first), first == 1);
  }
  const size_t decimals = text.size() - end - 1;
  const bool has_scale = text[end] == '.' && decimals != 0 && digits + decimals <= kMostDigits &&
                         std::ranges::all_of(text.substr(end + 1), is_digit);
  // The library also reads nan(anything).
  if (!has_scale && (text.back() == ')' || !is_plain_real(text)))
    return respelled_kind(text, has_thousands);
  if (padded) return kIdentifier;
  if (text[end] != '.') return kReal | kAnyScale;
  if (has_thousands && decimals == kGroupDigits) {
    if (const Kinds kind = respelled_kind(text, true); (kind & kPointInDoubt) != 0) return kind;
  }
  return kReal | kPointMark | (has_scale ? scale_kind(decimals) : kAnyScale);
}

bool is_held_by_double(std::string_view fraction) {
  if (fraction.starts_with('-')) fraction.remove_prefix(1);
  double value = 0;
  fmt::memory_buffer again;
  const auto decimals = static_cast<int>(fraction.size() - fraction.find('.') - 1);
  if (read_plain(fraction, value)) fmt::format_to(fmt::appender(again), "{:.{}f}", value, decimals);
  return std::string_view(again.data(), again.size()).ends_with(fraction);
}

std::string plain_number(std::string_view text, char decimal_mark, bool has_thousands) {
  std::optional<Respelled> number = respell(text, decimal_mark);
  if (number && (has_thousands || number->separator.empty())) return std::move(number->plain);
  return std::string(decimal_mark == '.' || text.find('.') == std::string_view::npos ? text : "");
}

bool read_integer(std::string_view text, char decimal_mark, i64& value) {
  return read_plain(text, value) || read_respelled(text, decimal_mark, value);
}

bool read_real(std::string_view text, char decimal_mark, double& value) {
  const bool may_be_plain = decimal_mark == '.' || text.find('.') == std::string_view::npos;
  return (may_be_plain && read_plain(text, value)) || read_respelled(text, decimal_mark, value);
}

}  // namespace sluice::io::textual
