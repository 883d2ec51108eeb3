#include <fmt/format.h>

#include <utility>

#include "io/json/value_text.h"
#include "io/names.h"
#include "io/textual/moments.h"
#include "io/write/each_row.h"
#include "io/write/text_formats.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

// The first value of a column whose texts would all be read back as dates, or else null.
const std::string_view* text_to_mark(const Rows& rows, size_t column) {
  const std::string_view* first = nullptr;
  for (const Batch& batch : rows.batches) {
    const Vector& values = batch.columns[column];
    for (size_t row = 0; row < batch.rows && values.type().id == TypeId::Text; ++row) {
      if (!values.valid(row)) continue;
      const std::string_view& text = values.values<std::string_view>()[row];
      if (textual::moment_kind(text) == 0) return nullptr;
      if (first == nullptr) first = &text;
    }
  }
  return first;
}

// To any parser the escape is the same letter. To Sluice's it shows that this is no date.
void append_marked(std::string& out, std::string_view text) {
  out += fmt::format("\"\\u{:04x}{}\"", static_cast<u8>(text.front()), text.substr(1));
}

struct Key {
  std::string prefix;  // What precedes each value.
  const std::string_view* marked = nullptr;
};

// Names are made distinct, or a parser would drop a column.
std::vector<Key> keys_of(const Rows& rows, bool marks_text) {
  Schema schema = rows.schema;
  make_names_distinct(schema);
  std::vector<Key> keys;
  for (const Field& field : schema) {
    std::string key = keys.empty() ? "" : ",";
    append_json_string(key, field.name);
    keys.push_back({key + ':', marks_text ? text_to_mark(rows, keys.size()) : nullptr});
  }
  return keys;
}

void append_object(std::string& out, std::span<const Key> keys, const Batch& batch, size_t row) {
  out += '{';
  for (size_t column = 0; column < keys.size(); ++column) {
    const auto& [prefix, marked] = keys[column];
    const Vector& values = batch.columns[column];
    out += prefix;
    if (marked != nullptr && marked == &values.values<std::string_view>()[row]) {
      append_marked(out, *marked);
    } else {
      json::append_value(out, values, row, json::Numbers::Exact);
    }
  }
  out += '}';
}

void write_array(const Rows& rows, std::span<const Key> keys, std::ostream& out) {
  bool first = true;
  out << '[';
  write_each_row(rows, out, [&](std::string& text, const Batch& batch, size_t row) {
    if (!std::exchange(first, false)) text += ',';
    append_object(text, keys, batch, row);
  });
  out << "]\n";
}

}  // namespace

void write_json(const Rows& rows, std::ostream& out) {
  write_array(rows, keys_of(rows, false), out);
}

void write_json_file(const Rows& rows, std::ostream& out, bool in_lines) {
  const std::vector<Key> keys = keys_of(rows, true);
  if (!in_lines) return write_array(rows, keys, out);
  write_each_row(rows, out, [&](std::string& text, const Batch& batch, size_t row) {
    append_object(text, keys, batch, row);
    text += '\n';
  });
}

}  // namespace sluice::io
