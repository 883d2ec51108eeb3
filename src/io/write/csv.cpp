#include <algorithm>
#include <array>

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

// Spreadsheets pass over white space, and some take full-width signs for the plain ones.
bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::ranges::any_of(
      std::array{"=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"},
      [text](const char* start) { return text.starts_with(start); });
}

void append_field(std::string& out, std::string_view text, Formulas formulas) {
  const bool is_escaped = formulas == Formulas::Escaped && is_formula(text);
  if (!is_escaped && !needs_quotes(text)) {
    out += text;
    return;
  }
  out += is_escaped ? "\"'" : "\"";
  for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

void append_row(std::string& out, const Batch& batch, size_t row, Formulas formulas) {
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    if (column != 0) out += ',';
    const Vector& values = batch.columns[column];
    if (!values.valid(row)) continue;
    if (values.type().id == TypeId::Text) {
      append_field(out, values.values<std::string_view>()[row], formulas);
    } else {
      append_text(out, values, row);
    }
  }
  out += '\n';
}

}  // namespace

void write_csv(const Rows& rows, std::ostream& out, Formulas formulas) {
  std::string header;
  for (const Field& field : rows.schema) {
    if (!header.empty()) header += ',';
    append_field(header, field.name, formulas);
  }
  out << header << '\n';
  write_each_row(rows, out, [formulas](std::string& text, const Batch& batch, size_t row) {
    append_row(text, batch, row, formulas);
  });
}

}  // namespace sluice::io
