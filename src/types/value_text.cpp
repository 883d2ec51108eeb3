#include "types/value_text.h"

#include "types/blob_text.h"
#include "types/interval_text.h"
#include "types/nested_text.h"
#include "types/number_text.h"
#include "types/period.h"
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
  if (type.is_nested()) {
    append_nested(out, type, values.values<std::string_view>()[row]);
  } else if (type.id == TypeId::Blob) {
    append_blob(out, values.values<std::string_view>()[row]);
  } else if (type.is_bytes()) {
    out += values.values<std::string_view>()[row];
  } else if (type.is_real()) {
    append_real(out, values.values<double>()[row], type);
  } else if (type.is_temporal()) {
    append_temporal(out, values.values<i64>()[row], type.id);
  } else if (type.id == TypeId::Interval) {
    append_interval(out, values.values<i64>()[row]);
  } else if (type.id == TypeId::Period) {
    append_interval(out, span_in(values.integer(row)));
  } else if (type.id == TypeId::Time) {
    append_time(out, values.values<i64>()[row] * kNanosPerMicro);
  } else if (type.id == TypeId::Enum) {
    out += type.children()[static_cast<size_t>(values.values<i64>()[row])].name;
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
  constexpr std::string_view kHex = "0123456789ABCDEF";
  constexpr std::string_view kLettered = "\b\f\n\r\t";
  const auto is_escaped = [](char byte) {
    return static_cast<u8>(byte) < ' ' || byte == '"' || byte == '\\';
  };
  const auto plain = static_cast<size_t>(std::ranges::find_if(text, is_escaped) - text.begin());
  (out += '"') += text.substr(0, plain);
  for (const char byte : text.substr(plain)) {
    const auto code = static_cast<u8>(byte);
    if (byte == '"' || byte == '\\') {
      out += {'\\', byte};
    } else if (code < ' ' && kLettered.find(byte) != std::string_view::npos) {
      out += {'\\', "bfnrt"[kLettered.find(byte)]};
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
  if (type.id == TypeId::Period) {
    const std::optional<Span> span = parse_interval(text);
    return span ? std::optional(period_of(*span)) : std::nullopt;
  }
  if (type.id == TypeId::Time) return parse_time_of_day(text);
  if (type.id == TypeId::Enum) return type.find_label(text);
  return parse_exact(text, type);
}

}  // namespace sluice
