#include "io/write/each_row.h"
#include "io/write/text_formats.h"
#include "table/value_text.h"

namespace sluice::io {
namespace {

// Every delimiter that a reader might detect is quoted, not only the comma.
bool needs_quotes(std::string_view text) {
  return text.empty() || text.front() == ' ' || text.back() == ' ' ||
         text.find_first_of(",\"\r\n;\t|") != std::string_view::npos;
}

void append_field(std::string& out, std::string_view text) {
  if (!needs_quotes(text)) {
    out += text;
    return;
  }
  out += '"';
  for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

void append_row(std::string& out, const Batch& batch, size_t row) {
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    if (column != 0) out += ',';
    const Vector& values = batch.columns[column];
    if (!values.valid(row)) continue;
    if (values.type().id == TypeId::Text) {
      append_field(out, values.values<std::string_view>()[row]);
    } else {
      append_text(out, values, row);
    }
  }
  out += '\n';
}

}  // namespace

void write_csv(const Rows& rows, std::ostream& out) {
  std::string header;
  for (const Field& field : rows.schema) {
    if (!header.empty()) header += ',';
    append_field(header, field.name);
  }
  out << header << '\n';
  write_each_row(rows, out, append_row);
}

}  // namespace sluice::io
