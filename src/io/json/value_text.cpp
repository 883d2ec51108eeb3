#include "io/json/value_text.h"

#include <fmt/format.h>

#include "types/packed.h"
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

void append_children(std::string& out, Type type, std::string_view items, Numbers numbers) {
  const std::span<const TypeChild> children = type.children();
  const auto next = [](Type own, std::string_view& rest) {
    return packed::unpack(own, std::array{packed::take(rest)});
  };
  out += type.id == TypeId::List ? '[' : '{';
  const size_t start = out.size();
  for (size_t at = 0; !items.empty(); ++at) {
    if (type.id == TypeId::Map) {
      std::string_view entry = packed::items_in(packed::take(items));
      const Vector key = next(children[0].type, entry);
      if (!key.valid(0)) continue;
      if (out.size() != start) out += ',';
      append_json_string(out, to_text(key, 0));
      append_value(out += ':', next(children[1].type, entry), 0, numbers);
      continue;
    }
    const TypeChild& child = children[type.id == TypeId::List ? 0 : at];
    if (at != 0) out += ',';
    if (type.id == TypeId::Struct) {
      append_json_string(out, child.name);
      out += ':';
    }
    append_value(out, next(child.type, items), 0, numbers);
  }
  out += type.id == TypeId::List ? ']' : '}';
}

}  // namespace

void append_value(std::string& out, const Vector& values, size_t row, Numbers numbers) {
  const Type type = values.type();
  const std::string_view bytes = type.is_bytes() ? values.values<std::string_view>()[row] : "";
  std::vector<Member> children;
  if (!values.valid(row)) {
    out += "null";
  } else if (type.is_nested()) {
    append_children(out, type, bytes, numbers);
  } else if (type.is_numeric()) {
    append_number(out, values, row, numbers);
  } else if (type.id == TypeId::Boolean) {
    append_text(out, values, row);
  } else if (const auto whole =
                 type.id == TypeId::Json ? read_whole(bytes, children) : std::nullopt) {
    append_minified(out, *whole);
  } else {
    append_json_string(out, type.id == TypeId::Text ? bytes : to_text(values, row));
  }
}

void append_minified(std::string& out, const Token& value) {
  if (value.shape == Shape::String) return append_json_string(out, unescape(value));
  if (value.shape < Shape::String) {
    const bool has_fraction =
        value.shape == Shape::Number && value.text.find_first_of(".eE") != std::string_view::npos;
    const std::optional<double> real =
        has_fraction ? parse_real(value.text, TypeId::Double) : std::nullopt;
    if (real && std::isfinite(*real)) return append_double(out, *real);
    out += value.text == "-0" ? "0" : value.text;
    return;
  }
  std::vector<Member> children;
  list_children(value, children);
  out += value.text.front();
  for (const Member& child : children) {
    if (&child != children.data()) out += ',';
    if (value.shape == Shape::Struct) {
      append_minified(out, child.key);
      out += ':';
    }
    append_minified(out, child.value);
  }
  out += value.text.back();
}

}  // namespace sluice::io::json
