#include "io/csv/reader.h"

#include <fmt/format.h>

#include "io/csv/header.h"
#include "io/csv/layout.h"
#include "io/csv/missing.h"
#include "io/csv/survey.h"
#include "io/textual/text_file.h"

namespace sluice::io::csv {
namespace {

using textual::Chunk;

// As DuckDB names them: column0 to column9, but column00 to column10.
std::string default_name(size_t column, size_t width) {
  return fmt::format("column{:0{}}", column, std::to_string(width - 1).size());
}

class CsvFile final : public textual::TextFile {
 public:
  CsvFile(Bytes bytes, Options options, const textual::Crew& crew)
      : TextFile(textual::to_utf8(std::move(bytes), options.encoding)),
        options_(std::move(options)),
        table_(find_table(text(), options_)) {
    const auto& [document, first_row, end, sample] = table_;
    Survey survey = survey_rows(document, end, releasing(crew));
    if (survey.first_bare_row && doubts_bare_rows(document, sample)) {
      textual::raise(text(), {*survey.first_bare_row,
                              "this row has no values; use read_csv with skip_empty_rows = true to "
                              "leave such rows out, or false to read them as NULLs"});
    }
    const bool header = has_header(document, sample, survey.kinds);
    if (!header && !document.skips(first_row, document.begin)) {
      survey.chunks.insert(survey.chunks.begin(), {document.begin, end, 1});
      for (size_t column = 0; column < document.width; ++column)
        survey.kinds[column] |= document.kind_of(first_row[column]);
    }
    settle_columns(survey.kinds, sample);
    Schema schema = name_columns(header ? first_row : std::vector<Cell>(document.width));
    for (const ColumnReading& column : columns_) {
      if (column.reading.doubt != 0)
        raise_doubt(column, schema[column.column].name, header ? end : document.begin);
    }
    // A delimiter at the end of every line makes no column.
    const bool has_spare = header && schema.size() > 1 && survey.kinds.back() == 0 &&
                           !survey.chunks.empty() && is_bare({&first_row.back(), 1});
    if (has_spare) schema.pop_back();
    set_contents(std::move(schema), std::move(survey.chunks));
  }

 private:
  void settle_columns(std::span<const Kinds> kinds, const Sample& sample) {
    for (const textual::Reading& reading :
         textual::settle(kinds, options_, document_.dialect.delimiter))
      columns_.push_back({columns_.size(), reading});
    if (!options_.all_varchar && options_.spelling.has_missing_words)
      find_missing_texts(sample, kinds, columns_);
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
        textual::raise(text(),
                       {document_.offset_of(cell),
                        textual::explain_doubt(doubt, name, textual::trim(cell.text), "read_csv")});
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
  FoundTable table_;
  const Document& document_ = table_.document;
  std::vector<ColumnReading> columns_;
};

}  // namespace

std::unique_ptr<DataFile> open(Bytes bytes, const textual::Arguments& arguments,
                               const textual::Crew& crew) {
  return std::make_unique<CsvFile>(std::move(bytes), parse_options(arguments), crew);
}

}  // namespace sluice::io::csv
