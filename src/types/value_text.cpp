#include "types/value_text.h"

#include "types/interval_text.h"
#include "types/number_text.h"
#include "types/text_cursor.h"
#include "types/time_text.h"

namespace sluice {
namespace {

std::optional<i128> parse_boolean(std::string_view text) {
  for (const std::string_view word : {"true", "t", "yes", "y", "1"}) {
    if (equal_ignoring_case(text, word)) return 1;
  }
  for (const std::string_view word : {"false", "f", "no", "n", "0"}) {
    if (equal_ignoring_case(text, word)) return 0;
  }
  return std::nullopt;
}

}  // namespace

void append_text(std::string& out, const Vector& values, size_t row) {
  const Type type = values.type();
  if (type.id == TypeId::Text) {
    out += values.values<std::string_view>()[row];
  } else if (type.is_real()) {
    append_real(out, values.values<double>()[row], type);
  } else if (type.is_temporal()) {
    append_temporal(out, values.values<i64>()[row], type.id);
  } else if (type.id == TypeId::Interval) {
    append_interval(out, values.values<i64>()[row]);
  } else if (type.id == TypeId::Boolean) {
    out += values.values<i64>()[row] != 0 ? "true" : "false";
  } else {
    append_exact(out, values.integer(row), type);
  }
}

std::string to_text(const Vector& values, size_t row) {
  if (!values.valid(row)) return "NULL";
  std::string text;
  append_text(text, values, row);
  return text;
}

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  out += '"';
  for (const char byte : text) {
    const auto code = static_cast<u8>(byte);
    if (byte == '"' || byte == '\\') {
      out += {'\\', byte};
    } else if (byte == '\n') {
      out += "\\n";
    } else if (code < ' ') {
      out += {'\\', 'u', '0', '0', kHex[code / 16], kHex[code % 16]};
    } else {
      out += byte;
    }
  }
  out += '"';
}

std::optional<i128> parse_integral(std::string_view text, Type type) {
  if (type.id == TypeId::Boolean) return parse_boolean(text);
  if (type.is_temporal()) return parse_temporal(text, type.id);
  if (type.id == TypeId::Interval) {
    const std::optional<Span> span = parse_interval(text);
    return span && span->months == 0 ? std::optional<i128>(span->micros) : std::nullopt;
  }
  return parse_exact(text, type);
}

}  // namespace sluice
