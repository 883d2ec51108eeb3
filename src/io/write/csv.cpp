#include <algorithm>
#include <array>

#include "base/error.h"
#include "io/csv/quoting.h"
#include "io/csv/reader.h"
#include "io/textual/encoding.h"
#include "io/write/each_row.h"
#include "io/write/text_formats.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

// Spreadsheets pass over white space, and some take full-width signs for the plain ones.
bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::ranges::any_of(
      std::array{"=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"},
      [text](const char* start) { return text.starts_with(start); });
}

struct Style {
  Formulas formulas = Formulas::Kept;
  bool is_exact = false;
  CsvLayout layout;
};

void append_field(std::string& out, std::string_view text, Formulas formulas, bool is_quoted) {
  const bool is_escaped = formulas == Formulas::Escaped && is_formula(text);
  if (!is_escaped && !is_quoted && !csv::needs_quotes(text)) {
    out += text;
    return;
  }
  out += is_escaped ? "\"'" : "\"";
  for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
  out += '"';
}

// With the end of the line before it, or without a header, of its own.
void append_row(std::string& out, const Batch& batch, size_t row, Style style) {
  if (style.layout.has_header) out += '\n';
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    if (column != 0) out += style.layout.delimiter;
    const Vector& values = batch.columns[column];
    if (!values.valid(row)) continue;
    if (values.type().id == TypeId::Text) {
      append_field(out, values.values<std::string_view>()[row], style.formulas, style.is_exact);
    } else if (values.type().is_bytes()) {
      append_field(out, to_text(values, row), style.formulas, style.is_exact);
    } else {
      append_text(out, values, row);
    }
  }
  if (!style.layout.has_header) out += '\n';
}

std::string header_of(const Schema& schema, Style style) {
  std::string header(style.is_exact ? textual::kByteOrderMark : "");
  for (const Field& field : schema) {
    const bool is_first = &field == schema.data();
    if (!is_first) header += style.layout.delimiter;
    append_field(header, field.name, style.formulas,
                 style.is_exact && (is_first || csv::name_needs_quotes(field.name)));
  }
  return header;
}

// Stops, and returns false, at rows that `accepts` does not.
bool write_styled(const RowSource& source, std::ostream& out, Style style,
                  const std::function<bool(const Rows&)>& accepts = {}) {
  if (style.layout.has_header) out << header_of(source.first->schema, style);
  bool is_blank = false;
  for (RowsPtr rows = source.first; rows; rows = out ? source.next() : nullptr) {
    if (accepts && !accepts(*rows)) return false;
    write_each_row(*rows, out, [&](std::string& text, const Batch& batch, size_t row) {
      append_row(text, batch, row, style);
      is_blank = text.back() == '\n';
    });
  }
  if (style.layout.has_header && (!style.is_exact || is_blank)) out << '\n';
  return true;
}

// A reader refuses a NUL, and may take a row of NULLs for a blank one.
bool has_unusual_row(const Batch& batch) {
  for (size_t row = 0; row < batch.rows; ++row) {
    bool has_value = batch.columns.size() < 3;
    for (const Vector& values : batch.columns) {
      if (!values.valid(row)) continue;
      has_value = true;
      if (values.type().id == TypeId::Text &&
          values.values<std::string_view>()[row].find('\0') != std::string_view::npos)
        return true;
    }
    if (!has_value) return true;
  }
  return false;
}

// A reader's guesses rest on the first and last rows, so it is given those to see what it makes of
// them. A column that it takes for text there stays text whatever lies between.
bool is_misread(const RowEnds& ends) {
  const Rows rows = ends.rows();
  const u64 count = ends.count();
  std::string sample = header_of(rows.schema, {});
  u64 sampled = rows_in(rows.batches);
  for (const Batch& batch : rows.batches) {
    for (size_t row = 0; row < batch.rows; ++row) append_row(sample, batch, row, {});
  }
  sample += '\n';
  try {
    Workers workers(1);
    Meter meter(workers, {}, 0);
    const std::unique_ptr<textual::TextFile> file =
        csv::open(textual::Source({sample}), {}, {workers, meter});
    textual::TextFile::settle(std::array{file.get()});
    for (const Part& part : file->parts()) sampled -= part.rows;
    return sampled != 0 ||
           !std::ranges::equal(rows.schema, file->schema(),
                               [count](const Field& own, const Field& read) {
                                 const bool is_text = read.type.id == TypeId::Text && !read.origin;
                                 return own.name == read.name &&
                                        (own.type.id != TypeId::Text || is_text || count == 0);
                               });
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

void write_csv(const RowSource& source, std::ostream& out, Formulas formulas, CsvLayout layout) {
  write_styled(source, out, {.formulas = formulas, .layout = layout});
}

bool write_csv_file(const RowSource& source, std::ostream& out, bool is_exact) {
  constexpr size_t kRowsAtEachEnd = 300;
  RowEnds ends(source.first->schema, kRowsAtEachEnd);
  const auto are_usual = [&](const Rows& rows) {
    ends.add(rows);
    return std::ranges::none_of(rows.batches, has_unusual_row);
  };
  if (is_exact || !are_usual(*source.first) || is_misread(ends))
    return write_styled(source, out, {.is_exact = true});
  const auto accepts = [&](const Rows& rows) {
    return &rows == source.first.get() || are_usual(rows);
  };
  return write_styled(source, out, {}, accepts) && !(source.rest && out && is_misread(ends));
}

}  // namespace sluice::io
