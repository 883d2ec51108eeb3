#include "io/csv/reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "io/csv/detect.h"
#include "io/csv/survey.h"
#include "io/names.h"

namespace sluice::io::csv {
namespace {

// As DuckDB names them: column0 to column9, but column00 to column10.
std::string default_name(size_t column, size_t width) {
  return fmt::format("column{:0{}}", column, std::to_string(width - 1).size());
}

void store(const Document& document, const Cell& cell, Vector& values, size_t row) {
  const Type type = values.type();
  if (type.id == TypeId::Text) {
    values.values<std::string_view>()[row] =
        cell.escaped ? values.store(unescape(cell, document.dialect)) : cell.text;
    if (document.is_null(cell)) values.set_state(row, State::Null);
    return;
  }
  const std::string_view text = trim(cell.text);
  const bool null = text.empty() || document.is_null(cell);
  if (null) values.set_state(row, State::Null);
  if (type.id == TypeId::Double) {
    values.values<double>()[row] = null ? 0 : real_value(text);
  } else {
    values.values<i64>()[row] = null ? 0 : integral_value(text, type);
  }
}

Batch read_chunk(const Document& document, const Chunk& chunk,
                 std::span<const WantedColumn> columns) {
  Batch batch{.rows = chunk.rows};
  if (columns.empty()) return batch;
  for (const WantedColumn& column : columns) batch.columns.emplace_back(column.type, chunk.rows);
  Scanner scanner(document.text, chunk.begin, document.dialect);
  std::vector<Cell> cells;
  for (size_t row = 0; row < chunk.rows;) {
    const bool scanned = scanner.next(cells) == Scan::Row;
    if (scanned && document.skips(cells)) continue;
    if (!scanned || cells.size() != document.width) {
      fail(ErrorKind::File, "it changed while it was being read");
    }
    for (size_t at = 0; at < columns.size(); ++at) {
      store(document, cells[columns[at].index], batch.columns[at], row);
    }
    ++row;
  }
  return batch;
}

class CsvFile final : public DataFile {
 public:
  CsvFile(Bytes bytes, const Options& options, Workers& workers, Meter& meter, size_t chunk_bytes)
      : owner_(std::move(bytes.owner)) {
    const size_t begin = find_first_row(bytes.view, options);
    document_ = {bytes.view, detect_dialect(bytes.view.substr(begin), options), options.null_text};
    std::vector<Cell> first_row;
    const size_t end = read_first_row(document_, begin, first_row);
    document_.width = first_row.size();
    Survey survey = survey_rows(document_, end, chunk_bytes, workers, meter);
    chunks_ = std::move(survey.chunks);

    std::vector<Kinds> first_kinds;
    for (const Cell& cell : first_row) first_kinds.push_back(document_.kind_of(cell));
    const bool header = options.header ? *options.header : is_header(first_kinds, survey.kinds);
    if (!header) chunks_.insert(chunks_.begin(), {begin, end, 1});
    for (size_t column = 0; column < document_.width; ++column) {
      const std::string name(header ? trim(unescape(first_row[column], document_.dialect)) : "");
      const Kinds kinds = survey.kinds[column] | (header ? 0 : first_kinds[column]);
      schema_.push_back({name.empty() ? default_name(column, document_.width) : name,
                         type_for(options.all_varchar ? kWords : kinds)});
    }
    make_names_distinct(schema_);
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] bool infers_types() const override { return true; }

  std::vector<Segment> read(std::span<const WantedColumn> columns, Workers& workers,
                            Meter& meter) const override {
    const std::vector<WantedColumn> parsed = parsed_as(columns);
    std::vector<Segment> pieces(chunks_.size());
    workers.for_each(chunks_.size(), [&](size_t index, unsigned) {
      const Chunk& chunk = chunks_[index];
      pieces[index] = encode_segment(read_chunk(document_, chunk, parsed), workers);
      meter.add(chunk.end - chunk.begin);
    });
    return join_segments(std::move(pieces), workers);
  }

 private:
  // A Parquet file in the same table may call for a type that CSV never infers, such as DECIMAL.
  [[nodiscard]] std::vector<WantedColumn> parsed_as(std::span<const WantedColumn> columns) const {
    std::vector<WantedColumn> parsed(columns.begin(), columns.end());
    for (auto& [index, type] : parsed) {
      if (type.id != TypeId::Text && type.id != TypeId::Double) type = schema_[index].type;
    }
    return parsed;
  }

  std::shared_ptr<const void> owner_;
  Document document_;
  std::vector<Chunk> chunks_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<DataFile> open(Bytes bytes, const Options& options, Workers& workers, Meter& meter,
                               size_t chunk_bytes) {
  return std::make_unique<CsvFile>(std::move(bytes), options, workers, meter, chunk_bytes);
}

}  // namespace sluice::io::csv
