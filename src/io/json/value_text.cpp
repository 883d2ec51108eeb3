#include "io/json/value_text.h"

#include <fmt/format.h>

#include "types/number_text.h"
#include "types/packed.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::io::json {
namespace {

// The spellings that both JavaScript's Number and Python's float read back.
std::string_view non_finite_name(double value) {
  if (std::isnan(value)) return "NaN";
  return value < 0 ? "-Infinity" : "Infinity";
}

// With an exponent only below 10^-6, and from 10^21 on.
void append_double(std::string& out, double value) {
  if (std::signbit(value)) out += '-';
  std::string digits = fmt::format("{}", std::abs(value));
  const size_t mark = digits.find('e');
  if (mark == std::string::npos) {
    out += digits + (digits.find('.') == std::string::npos ? ".0" : "");
    return;
  }
  const int exponent = std::stoi(digits.substr(mark + 1));
  digits.resize(mark);
  if (exponent < -6 || exponent > 20) {
    out += fmt::format("{}e{}", digits, exponent);
    return;
  }
  std::erase(digits, '.');
  const auto zeros =
      static_cast<size_t>(exponent < 0 ? -exponent - 1 : exponent + 1 - std::ssize(digits));
  out += exponent < 0 ? "0." + std::string(zeros, '0') + digits
                      : digits + std::string(zeros, '0') + ".0";
}

void append_number(std::string& out, const Vector& values, size_t row, Numbers numbers) {
  const Type type = values.type();
  const double real = type.is_real() ? values.values<double>()[row] : 0;
  if (!std::isfinite(real)) {
    const std::string_view quote = numbers == Numbers::Exact ? "\"" : "";
    ((out += quote) += non_finite_name(real)) += quote;
  } else if (numbers == Numbers::AsDoubles && type.is_real()) {
    append_double(out, real);
  } else if (numbers == Numbers::AsDoubles && type.id == TypeId::Decimal && type.precision <= 15) {
    append_double(out, parse_real(to_text(values, row), TypeId::Double).value_or(0));
  } else {
    // SQL writes a decimal without whole digits as .5, which JSON forbids.
    size_t first_digit = out.size();
    append_text(out, values, row);
    if (out[first_digit] == '-') ++first_digit;
    if (out[first_digit] == '.') out.insert(first_digit, 1, '0');
  }
}

bool is_word_part(char byte) {
  return is_digit(byte) || byte == '-' || byte == '+' || byte == '.' ||
         (to_lower(byte) >= 'a' && to_lower(byte) <= 'z');
}

// A number, a boolean or null.
void append_word(std::string& out, std::string_view word) {
  const auto ends_integer = [](char byte) { return byte == '.' || to_lower(byte) == 'e'; };
  const bool has_fraction = is_digit(word.back()) && std::ranges::any_of(word, ends_integer);
  const std::optional<double> real = has_fraction ? parse_real(word, TypeId::Double) : std::nullopt;
  if (real && std::isfinite(*real)) return append_double(out, *real);
  out += word == "-0" ? "0" : word;
}

void append_json(std::string& out, std::string_view text) {
  const std::optional<Token> whole = read_whole(text);
  whole ? append_minified(out, *whole) : append_json_string(out, text);
}

void append_children(std::string& out, Type type, std::string_view items, Numbers numbers);

// The commonest types need no vector.
void append_item(std::string& out, Type type, packed::Item item, Numbers numbers) {
  std::string scratch;
  if (packed::is_null_item(item)) {
    out += "null";
  } else if (type.is_nested()) {
    append_children(out, type, packed::items_in(item), numbers);
  } else if (type.is_integer()) {
    append_exact(out, packed::integer_in(item), type);
  } else if (type.id == TypeId::Text) {
    append_json_string(out, packed::text_in(item, scratch));
  } else if (type.id == TypeId::Json) {
    append_json(out, packed::text_in(item, scratch));
  } else {
    append_value(out, packed::unpack(type, std::array{item}), 0, numbers);
  }
}

void append_children(std::string& out, Type type, std::string_view items, Numbers numbers) {
  const std::span<const TypeChild> children = type.children();
  out += type.id == TypeId::List ? '[' : '{';
  const size_t start = out.size();
  for (size_t at = 0; !items.empty(); ++at) {
    if (type.id == TypeId::Map) {
      std::string_view entry = packed::items_in(packed::take(items));
      const packed::Item key = packed::take(entry);
      if (packed::is_null_item(key)) continue;
      if (out.size() != start) out += ',';
      const Type kind = children[0].type;
      kind.id == TypeId::Text
          ? append_item(out, kind, key, numbers)
          : append_json_string(out, to_text(packed::unpack(kind, std::array{key}), 0));
      append_item(out += ':', children[1].type, packed::take(entry), numbers);
      continue;
    }
    const TypeChild& child = children[type.id == TypeId::List ? 0 : at];
    if (at != 0) out += ',';
    if (type.id == TypeId::Struct) {
      append_json_string(out, child.name);
      out += ':';
    }
    append_item(out, child.type, packed::take(items), numbers);
  }
  out += type.id == TypeId::List ? ']' : '}';
}

}  // namespace

void append_value(std::string& out, const Vector& values, size_t row, Numbers numbers) {
  const Type type = values.type();
  const std::string_view bytes = type.is_bytes() ? values.values<std::string_view>()[row] : "";
  if (!values.valid(row)) {
    out += "null";
  } else if (type.is_nested()) {
    append_children(out, type, bytes, numbers);
  } else if (type.is_numeric()) {
    append_number(out, values, row, numbers);
  } else if (type.id == TypeId::Boolean) {
    append_text(out, values, row);
  } else if (type.id == TypeId::Json) {
    append_json(out, bytes);
  } else {
    append_json_string(out, type.id == TypeId::Text ? bytes : to_text(values, row));
  }
}

void append_minified(std::string& out, const Token& value) {
  if (value.shape == Shape::String)
    return value.escaped ? append_json_string(out, unescape(value))
                         : append_json_string(out, value.text);
  if (value.shape < Shape::String) return append_word(out, value.text);
  // A scanner has checked it, so one pass over its signs, strings and words will do.
  const std::string_view text = value.text;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '"') {
      Token string{.shape = Shape::String};
      for (; text[end] != '"'; end += text[end] == '\\' ? 2 : 1)
        string.escaped |= text[end] == '\\';
      string.text = text.substr(at + 1, end++ - at - 1);
      append_minified(out, string);
    } else if (is_word_part(text[at])) {
      while (is_word_part(text[end])) ++end;
      append_word(out, text.substr(at, end - at));
    } else if (!is_space(text[at])) {
      out += text[at];
    }
  }
}

}  // namespace sluice::io::json
