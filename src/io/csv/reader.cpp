#include "io/csv/reader.h"

#include <fmt/format.h>

#include "io/csv/header.h"
#include "io/csv/layout.h"
#include "io/csv/store.h"
#include "io/csv/survey.h"
#include "io/textual/text_file.h"

namespace sluice::io::csv {
namespace {

using textual::Chunk;

// As DuckDB names them: column0 to column9, but column00 to column10.
std::string default_name(size_t column, size_t width) {
  return fmt::format("column{:0{}}", column, std::to_string(width - 1).size());
}

// Among such codes, NA is Namibia or North America.
bool holds_codes_like_na(const Sample& sample, size_t column) {
  return std::ranges::any_of(sample.rows(), [&](const Sample::Row& row) {
    if (&row == sample.rows().data() || column >= row.cells.size()) return false;
    const std::string_view text = row.cells[column].text;
    return text.size() == 2 && text != "NA" &&
           std::ranges::all_of(text, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  });
}

// A writer that quotes even numbers has no other way to write NULL than "".
bool quotes_everything(const Sample& sample) {
  Kinds kinds = 0;
  for (const Sample::Row& row : sample.rows()) {
    if (!std::ranges::all_of(row.cells, &Cell::quoted)) return false;
    for (const Kinds own : row.kinds) kinds |= own & ~textual::kWords;
  }
  return is_typed(kinds);
}

class CsvFile final : public textual::TextFile {
 public:
  CsvFile(Bytes bytes, Options options, const textual::Crew& crew)
      : TextFile(textual::to_utf8(std::move(bytes), options.encoding)),
        options_(std::move(options)),
        document_(find_table(text(), options_)) {
    std::vector<Cell> first_row;
    const size_t end = read_first_row(document_, first_row);
    Survey survey = survey_rows(document_, end, crew, [this](const Chunk& done) { release(done); });
    const Sample sample(document_);
    if (survey.first_bare_row && doubts_bare_rows(document_, sample)) {
      textual::raise(text(), {*survey.first_bare_row,
                              "this row has no values; use read_csv with skip_empty_rows = true to "
                              "leave such rows out, or false to read them as NULLs"});
    }
    const bool header = has_header(document_, sample, survey.kinds);
    if (!header && !document_.skips(first_row, document_.begin)) {
      survey.chunks.insert(survey.chunks.begin(), {document_.begin, end, 1});
      for (size_t column = 0; column < document_.width; ++column)
        survey.kinds[column] |= document_.kind_of(first_row[column]);
    }
    settle_columns(survey.kinds, sample);
    Schema schema = name_columns(header ? first_row : std::vector<Cell>(document_.width));
    for (const ColumnReading& column : columns_) {
      if (column.reading.doubt != 0)
        raise_doubt(column, schema[column.column].name, header ? end : document_.begin);
    }
    // A delimiter at the end of every line makes no column.
    const bool has_spare = header && schema.size() > 1 && survey.kinds.back() == 0 &&
                           !survey.chunks.empty() && is_bare({&first_row.back(), 1});
    if (has_spare) schema.pop_back();
    set_contents(std::move(schema), std::move(survey.chunks));
  }

 private:
  void settle_columns(std::span<const Kinds> kinds, const Sample& sample) {
    const std::vector<textual::Reading> readings =
        options_.all_varchar
            ? std::vector(kinds.size(), textual::Reading{TypeId::Text})
            : textual::settle(kinds, options_.spelling, document_.dialect.delimiter == ';');
    // A word that stands for NULL among the file's numbers does so among its text too.
    Kinds missing_words = 0;
    for (size_t column = 0; column < kinds.size(); ++column) {
      const TypeId type = readings[column].type.id;
      if (type != TypeId::Text && type != TypeId::Null)
        missing_words |= kinds[column] & textual::kMissing & ~textual::kDash;
    }
    const bool has_empty_strings =
        options_.all_varchar || !options_.spelling.has_missing_words || !quotes_everything(sample);
    for (size_t column = 0; column < kinds.size(); ++column) {
      const bool keeps_na = missing_words != 0 && holds_codes_like_na(sample, column);
      columns_.push_back({column, readings[column],
                          keeps_na ? missing_words & ~textual::kNa : missing_words,
                          has_empty_strings});
    }
  }

  [[nodiscard]] Schema name_columns(std::span<const Cell> header) const {
    Schema schema;
    for (const ColumnReading& column : columns_) {
      const std::string name(textual::trim(unescape(header[column.column], document_.dialect)));
      schema.push_back({name.empty() ? default_name(column.column, document_.width) : name,
                        column.reading.type});
    }
    return schema;
  }

  void raise_doubt(const ColumnReading& column, std::string_view name, size_t begin) const {
    const Kinds doubt = column.reading.doubt;
    for (RowBlocks block(document_, begin, document_.text.size()); block.next();) {
      for (size_t row = 0; row < block.rows(); ++row) {
        const Cell& cell = block.cell(row, column.column);
        if ((document_.kind_of(cell) & doubt) == 0) continue;
        const std::string why = textual::explain_doubt(doubt, textual::trim(cell.text), "read_csv");
        textual::raise(text(),
                       {document_.offset_of(cell), fmt::format("column \"{}\": {}", name, why)});
      }
    }
  }

  size_t read_chunk(const Chunk& chunk, std::span<const WantedColumn> columns,
                    std::span<Vector> values) const override {
    size_t rows = 0;
    RowBlocks block(document_, chunk.begin, chunk.end);
    for (; block.next() && rows + block.rows() <= chunk.rows; rows += block.rows()) {
      for (size_t at = 0; at < columns.size(); ++at)
        store(document_, block, columns_[columns[at].index], values[at], rows);
    }
    return rows;
  }

  Options options_;
  Document document_;
  std::vector<ColumnReading> columns_;
};

}  // namespace

std::unique_ptr<DataFile> open(Bytes bytes, const textual::Arguments& arguments,
                               const textual::Crew& crew) {
  return std::make_unique<CsvFile>(std::move(bytes), parse_options(arguments), crew);
}

}  // namespace sluice::io::csv
