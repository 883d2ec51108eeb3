#include "io/csv/reader.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "base/error.h"
#include "io/csv/detect.h"
#include "io/csv/row_blocks.h"
#include "io/csv/short_numbers.h"
#include "io/csv/survey.h"
#include "io/names.h"
#include "table/column_builder.h"

namespace sluice::io::csv {
namespace {

// As DuckDB names them: column0 to column9, but column00 to column10.
std::string default_name(size_t column, size_t width) {
  return fmt::format("column{:0{}}", column, std::to_string(width - 1).size());
}

// Sets the block's rows, from row `first` of `values` on. `parse` returns false for a blank.
template <typename T, typename Parse>
void store_each(const Document& document, const RowBlocks& block, size_t column, Vector& values,
                size_t first, Parse parse) {
  T* const out = values.values<T>().data() + first;
  for (size_t row = 0; row < block.rows(); ++row) {
    const Cell& cell = block.cell(row, column);
    if (!document.is_null(cell) && parse(cell, out[row])) continue;
    out[row] = T{};
    values.set_state(first + row, State::Null);
  }
}

void store(const Document& document, const RowBlocks& block, size_t column, Vector& values,
           size_t first) {
  const Type type = values.type();
  const auto text = [&](const Cell& cell, std::string_view& value) {
    value = cell.escaped ? values.store(unescape(cell, document.dialect)) : cell.text;
    return true;
  };
  const auto real = [](const Cell& cell, double& value) {
    const std::string_view trimmed = trim(cell.text);
    if (!trimmed.empty()) value = real_value(trimmed);
    return !trimmed.empty();
  };
  const auto integral = [&](const Cell& cell, i64& value) {
    if (type.id == TypeId::BigInt && read_short_integer(cell.text, document.text, value))
      return true;
    const std::string_view trimmed = trim(cell.text);
    if (!trimmed.empty()) value = integral_value(trimmed, type);
    return !trimmed.empty();
  };
  switch (type.storage()) {
    case Storage::Text:
      return store_each<std::string_view>(document, block, column, values, first, text);
    case Storage::Real: return store_each<double>(document, block, column, values, first, real);
    default: return store_each<i64>(document, block, column, values, first, integral);
  }
}

Batch read_chunk(const Document& document, const Chunk& chunk,
                 std::span<const WantedColumn> columns) {
  Batch batch;
  for (const WantedColumn& column : columns) batch.columns.emplace_back(column.type, chunk.rows);
  RowBlocks block(document, chunk.begin, chunk.end);
  for (; block.next() && batch.rows + block.rows() <= chunk.rows; batch.rows += block.rows()) {
    for (size_t at = 0; at < columns.size(); ++at) {
      store(document, block, columns[at].index, batch.columns[at], batch.rows);
    }
  }
  if (batch.rows != chunk.rows) fail(ErrorKind::File, "it changed while it was being read");
  return batch;
}

class CsvFile final : public PartedFile {
 public:
  CsvFile(Bytes bytes, const Options& options, Workers& workers, Meter& meter, size_t chunk_bytes)
      : owner_(std::move(bytes.owner)) {
    const size_t begin = find_first_row(bytes.view, options);
    document_ = {bytes.view, detect_dialect(bytes.view.substr(begin), options), options.null_text};
    if (bytes.release != nullptr) document_.release = bytes.release;
    std::vector<Cell> first_row;
    const size_t end = read_first_row(document_, begin, first_row);
    document_.width = first_row.size();
    Survey survey = survey_rows(document_, end, chunk_bytes, workers, meter);
    chunks_ = std::move(survey.chunks);

    std::vector<Kinds> first_kinds;
    for (const Cell& cell : first_row) first_kinds.push_back(document_.kind_of(cell));
    const bool header = options.header ? *options.header : is_header(first_kinds, survey.kinds);
    if (!header) chunks_.insert(chunks_.begin(), {begin, end, 1});
    for (const Chunk& chunk : chunks_) {
      parts_.push_back({static_cast<u32>(chunk.rows), chunk.end - chunk.begin});
    }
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

  [[nodiscard]] std::span<const Part> parts() const override { return parts_; }

  Segment read_parts(std::span<const size_t> parts, std::span<const WantedColumn> columns,
                     Workers& workers, Meter& meter) const override {
    const std::vector<WantedColumn> parsed = parsed_as(columns);
    const std::vector<u32> rows = rows_of(parts);
    std::vector<std::unique_ptr<ColumnBuilder>> builders;
    for (const WantedColumn& column : parsed) {
      builders.push_back(column.make_builder(column.type, rows, workers));
    }
    workers.for_each(parsed.empty() ? 0 : parts.size(), [&](size_t job, unsigned thread) {
      const Chunk& chunk = chunks_[parts[job]];
      const Batch batch = read_chunk(document_, chunk, parsed);
      for (size_t at = 0; at < parsed.size(); ++at) {
        builders[at]->add({job, thread}, batch.columns[at]);
      }
      document_.release(document_.text, chunk.begin, chunk.end);
      meter.add(chunk.end - chunk.begin);
    });
    Segment segment{.rows = std::reduce(rows.begin(), rows.end())};
    for (auto& builder : builders) segment.columns.push_back(std::exchange(builder, {})->finish());
    return segment;
  }

 private:
  // A Parquet file in the same table may call for a type that CSV never infers, such as DECIMAL.
  [[nodiscard]] std::vector<WantedColumn> parsed_as(std::span<const WantedColumn> columns) const {
    std::vector<WantedColumn> parsed(columns.begin(), columns.end());
    for (auto& [index, type, screen] : parsed) {
      if (type.id != TypeId::Text && type.id != TypeId::Double) type = schema_[index].type;
    }
    return parsed;
  }

  std::shared_ptr<const void> owner_;
  Document document_;
  std::vector<Chunk> chunks_;
  std::vector<Part> parts_;  // One for each chunk.
  Schema schema_;
};

}  // namespace

std::unique_ptr<DataFile> open(Bytes bytes, const Options& options, Workers& workers, Meter& meter,
                               size_t chunk_bytes) {
  return std::make_unique<CsvFile>(std::move(bytes), options, workers, meter, chunk_bytes);
}

}  // namespace sluice::io::csv
