#include "io/csv/reader.h"

#include <fmt/format.h>

#include <numeric>

#include "base/error.h"
#include "io/csv/foot.h"
#include "io/csv/store.h"
#include "io/csv/type_inference.h"
#include "io/names.h"
#include "io/textual/encoding.h"

namespace sluice::io::csv {
namespace {

using textual::Chunk;
using textual::InspectedColumn;

// As DuckDB names them: column0 to column9, but column00 to column10.
std::string default_name(size_t column, size_t width) {
  return fmt::format("column{:0{}}", column, std::to_string(width - 1).size());
}

// A file's delimiter and its other columns can make `1.234` or `1,234` doubtful, but never settle
// them.
void add_file_habits(std::span<textual::Evidence> columns, char delimiter) {
  using namespace textual;
  Kinds numbers = 0;
  for (Evidence& column : columns) {
    // Only in a file with commas between its fields is "3,10" as likely a list.
    if (delimiter != ',' && (column.kinds & kLikeList) != 0) column.kinds |= kCommaMark;
    if (is_within(column.kinds, kNumbers)) numbers |= column.kinds;
  }
  const bool is_likely = delimiter == ';' || (numbers & kLikeList) != 0;
  const bool has_commas = (numbers & kCommaMark) != 0 || (is_likely && (numbers & kPointMark) == 0);
  for (Evidence& column : columns) {
    if (has_commas) column.kinds |= kAmongDecimalCommas;
    if (!has_commas && (column.kinds & kPointInDoubt) != 0) column.kinds |= kAmongDecimalPoints;
  }
}

class CsvFile final : public textual::TextFile {
 public:
  CsvFile(textual::Source utf8, Options options, const textual::Crew& crew)
      : TextFile(std::move(utf8)), options_(std::move(options)) {
    for (u64 line = 0; line < options_.skip_footer && source_.size() != 0; ++line)
      source_.cut(source_.start_of_last_line(source_.size()));
    head_ = read_head(source_, options_);
    if (!options_.skip_footer) refuse_footer(source_, head_);
    std::vector<InspectedColumn> columns = name_columns();
    if (options_.ignores_errors) document_.checked_types = declared_;

    const bool may_repeat = !options_.header && head_.header.size() == document_.width;
    Inspection inspection =
        inspect_rows(source_, document_, head_.first_row,
                     std::span(head_.header).first(may_repeat ? document_.width : 0), crew);
    refuse_second_header(inspection);
    const u64 blank_rows = drop_blank_rows(inspection, crew.workers);
    add_file_habits(inspection.columns, document_.dialect.delimiter);
    for (size_t column = 0; column < columns.size(); ++column)
      columns[column].evidence = std::move(inspection.columns[column]);
    // A delimiter at the end of every line makes no column.
    const bool has_spare = !head_.header.empty() && columns.size() > 1 &&
                           head_.names.back().empty() && head_.first_row != source_.size() &&
                           (columns.back().evidence.kinds & ~textual::kAmongDecimalCommas) == 0;
    if (has_spare) columns.pop_back();
    set_contents(std::move(columns), inspection.chunks, blank_rows);
  }

 private:
  [[nodiscard]] const textual::Options& options() const override { return options_; }

  std::vector<InspectedColumn> name_columns() {
    const size_t width = document_.width;
    const size_t given = std::max(options_.names.size(), options_.types.size());
    const bool has_unnamed_last = head_.names.back().empty() && !head_.header.empty();
    const bool is_by_place =
        !options_.names.empty() || (!options_.types.empty() && options_.types[0].name.empty());
    if ((is_by_place && given > width) ||
        (options_.lists_every_column && given + (has_unnamed_last ? 1 : 0) < width))
      fail(ErrorKind::File, "it has {} columns, but the options give {}", width, given);
    std::ranges::copy(options_.names, head_.names.begin());
    Schema schema;
    for (const std::string& name : head_.names)
      schema.push_back({name.empty() ? default_name(schema.size(), width) : name});
    make_names_distinct(schema);
    std::vector<InspectedColumn> columns;
    for (const Field& field : schema) {
      declared_.push_back(options_.declared_type(field.name, columns.size()));
      columns.push_back({.name = field.name, .declared = declared_.back()});
    }
    return columns;
  }

  // Among nothing but text, it may be a row like any other.
  void refuse_second_header(const Inspection& inspection) const {
    const auto has_values = [](const textual::Evidence& column) {
      return is_typed(column.kinds & ~textual::kWords);
    };
    if (!inspection.second_header || document_.width == 1 ||
        std::ranges::none_of(inspection.columns, has_values))
      return;
    raise(source_, {*inspection.second_header,
                    "this repeats the header; read the files apart with a glob, or use read_csv "
                    "with header = true to read it as data"});
  }

  // Whether a column has a value in every row that has any, as a key does.
  [[nodiscard]] bool has_key(std::span<const Chunk> chunks, Workers& workers) const {
    std::vector<std::atomic<bool>> has_gap(document_.width);
    workers.for_each(chunks.size(), [&](size_t index, unsigned) {
      const textual::Excerpt excerpt = read_excerpt(chunks[index]);
      Document document = document_.over(excerpt.text);
      document.skips_blank_rows = true;
      for (RowBlocks block(document, 0, chunks[index].end - excerpt.begin); block.next();) {
        for (size_t column = 0; column < document.width; ++column) {
          for (size_t row = 0; row < block.rows() && !has_gap[column]; ++row) {
            if (block.cell(row, column).text.empty()) has_gap[column] = true;
          }
        }
      }
    });
    return !std::ranges::all_of(has_gap, [](const std::atomic<bool>& gap) { return gap.load(); });
  }

  // In a table with a key, a row of bare delimiters is a spreadsheet's blank row. Returns how many.
  u64 drop_blank_rows(Inspection& inspection, Workers& workers) {
    const u64 bare = std::reduce(inspection.bare_rows.begin(), inspection.bare_rows.end(), u64{0});
    u64 rows = 0;
    for (const Chunk& chunk : inspection.chunks) rows += chunk.rows;
    if (options_.skip_empty_rows || document_.width < 3 || bare == 0 || bare == rows ||
        !has_key(inspection.chunks, workers))
      return 0;
    document_.skips_blank_rows = true;
    for (size_t chunk = 0; chunk < inspection.chunks.size(); ++chunk)
      inspection.chunks[chunk].rows -= inspection.bare_rows[chunk];
    return bare;
  }

  size_t read_chunk(std::string_view text, const Chunk& chunk,
                    std::span<const WantedColumn> columns,
                    std::span<Vector> values) const override {
    const Document document = document_.over(text);
    size_t rows = 0;
    RowBlocks block(document, 0, chunk.end - chunk.begin);
    for (; block.next() && rows + block.rows() <= chunk.rows; rows += block.rows()) {
      for (size_t at = 0; at < columns.size(); ++at) {
        const size_t place = columns[at].index;
        store(document, block, {place, schema()[place].name, readings_[place], head_.quoting},
              values[at], rows);
      }
    }
    return rows;
  }

  Options options_;
  Head head_;
  Document& document_ = head_.document;
  std::vector<std::optional<Type>> declared_;
};

}  // namespace

std::unique_ptr<textual::TextFile> open(textual::Source source, const textual::Arguments& arguments,
                                        const textual::Crew& crew) {
  Options options = parse_options(arguments);
  source = textual::to_utf8(std::move(source), options.encoding);
  return std::make_unique<CsvFile>(std::move(source), std::move(options), crew);
}

}  // namespace sluice::io::csv
