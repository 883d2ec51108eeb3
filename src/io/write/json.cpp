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

// To any parser the escape is the same letter. To Sluice's it shows that this is no date.
void append_marked(std::string& out, std::string_view text) {
  out += fmt::format("\"\\u{:04x}{}\"", static_cast<u8>(text.front()), text.substr(1));
}

struct Key {
  std::string prefix;  // What precedes each value.
  bool may_need_mark = false;
  const std::string_view* marked = nullptr;
};

// Marks a column's first text, if all that these rows have would be read back as dates. Later rows
// may make the mark needless, but it does no harm.
void choose_mark(Key& key, const Rows& rows, size_t column) {
  key.marked = nullptr;
  if (!key.may_need_mark) return;
  for (const Batch& batch : rows.batches) {
    const Vector& values = batch.columns[column];
    for (size_t row = 0; row < batch.rows && values.type().id == TypeId::Text; ++row) {
      if (!values.valid(row)) continue;
      key.may_need_mark = false;
      const std::string_view& text = values.values<std::string_view>()[row];
      if (textual::moment_kind(text) == 0) {
        key.marked = nullptr;
        return;
      }
      if (key.marked == nullptr) key.marked = &text;
    }
  }
}

// Names are made distinct, or a parser would drop a column.
std::vector<Key> keys_of(Schema schema, bool marks_text) {
  make_names_distinct(schema);
  std::vector<Key> keys;
  for (const Field& field : schema) {
    std::string key = keys.empty() ? "" : ",";
    append_json_string(key, field.name);
    keys.push_back({key + ':', marks_text});
  }
  return keys;
}

void append_object(std::string& out, std::span<const Key> keys, const Batch& batch, size_t row) {
  out += '{';
  for (size_t column = 0; column < keys.size(); ++column) {
    const std::string_view* const marked = keys[column].marked;
    const Vector& values = batch.columns[column];
    out += keys[column].prefix;
    if (marked != nullptr && marked == &values.values<std::string_view>()[row]) {
      append_marked(out, *marked);
    } else {
      json::append_value(out, values, row, json::Numbers::Exact);
    }
  }
  out += '}';
}

void write_objects(const RowSource& source, std::vector<Key> keys, std::ostream& out,
                   bool in_lines) {
  bool is_first = true;
  if (!in_lines) out << '[';
  for (RowsPtr rows = source.first; rows; rows = out ? source.next() : nullptr) {
    for (size_t column = 0; column < keys.size(); ++column)
      choose_mark(keys[column], *rows, column);
    write_each_row(*rows, out, [&](std::string& text, const Batch& batch, size_t row) {
      if (!in_lines && !std::exchange(is_first, false)) text += ',';
      append_object(text, keys, batch, row);
      if (in_lines) text += '\n';
    });
  }
  if (!in_lines) out << "]\n";
}

}  // namespace

void write_json(const RowSource& source, std::ostream& out) {
  write_objects(source, keys_of(source.first->schema, false), out, false);
}

void write_json_file(const RowSource& source, std::ostream& out, bool in_lines) {
  write_objects(source, keys_of(source.first->schema, true), out, in_lines);
}

}  // namespace sluice::io
