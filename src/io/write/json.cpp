#include <utility>

#include "io/names.h"
#include "io/write/each_row.h"
#include "io/write/text_formats.h"
#include "table/value_text.h"

namespace sluice::io {
namespace {

// The spellings that both JavaScript's Number and Python's float read back.
std::string_view non_finite_name(double value) {
  if (std::isnan(value)) return "NaN";
  return value < 0 ? "-Infinity" : "Infinity";
}

// SQL writes a decimal without whole digits as .5, which JSON forbids.
void append_number(std::string& out, const Vector& values, size_t row) {
  size_t first_digit = out.size();
  append_text(out, values, row);
  if (out[first_digit] == '-') ++first_digit;
  if (out[first_digit] == '.') out.insert(first_digit, 1, '0');
}

void append_value(std::string& out, const Vector& values, size_t row) {
  const Type type = values.type();
  if (!values.valid(row)) {
    out += "null";
  } else if (type.id == TypeId::Text) {
    append_json_string(out, values.values<std::string_view>()[row]);
  } else if (type.is_temporal() || type.id == TypeId::Interval) {
    append_json_string(out, to_text(values, row));
  } else if (type.is_real() && !std::isfinite(values.values<double>()[row])) {
    append_json_string(out, non_finite_name(values.values<double>()[row]));
  } else if (type.is_numeric()) {
    append_number(out, values, row);
  } else {
    append_text(out, values, row);
  }
}

// What precedes each column's value. Names are made distinct, or a parser would drop a column.
std::vector<std::string> keys_of(Schema schema) {
  make_names_distinct(schema);
  std::vector<std::string> keys;
  for (const Field& field : schema) {
    std::string key = keys.empty() ? "" : ",";
    append_json_string(key, field.name);
    keys.push_back(key + ':');
  }
  return keys;
}

void append_object(std::string& out, std::span<const std::string> keys, const Batch& batch,
                   size_t row) {
  out += '{';
  for (size_t column = 0; column < keys.size(); ++column) {
    out += keys[column];
    append_value(out, batch.columns[column], row);
  }
  out += '}';
}

}  // namespace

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

void write_json(const Rows& rows, std::ostream& out) {
  const std::vector<std::string> keys = keys_of(rows.schema);
  bool first = true;
  out << '[';
  write_each_row(rows, out, [&](std::string& text, const Batch& batch, size_t row) {
    if (!std::exchange(first, false)) text += ',';
    append_object(text, keys, batch, row);
  });
  out << "]\n";
}

void write_json_lines(const Rows& rows, std::ostream& out) {
  const std::vector<std::string> keys = keys_of(rows.schema);
  write_each_row(rows, out, [&](std::string& text, const Batch& batch, size_t row) {
    append_object(text, keys, batch, row);
    text += '\n';
  });
}

}  // namespace sluice::io
