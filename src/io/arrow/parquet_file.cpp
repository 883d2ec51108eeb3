#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "base/error.h"
#include "io/arrow/bridge.h"
#include "io/arrow/int96.h"
#include "io/arrow_formats.h"
#include "io/c_data/import.h"

namespace sluice::io {
namespace {

using parquet::arrow::FileReader;
using Source = std::shared_ptr<arrow::io::RandomAccessFile>;

parquet::ArrowReaderProperties properties_for(const parquet::FileMetaData& metadata) {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_batch_size(kPieceRows);
  // Makes INT96 a TIMESTAMP in the schema, as `read_int96` gives it.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  if (metadata.num_row_groups() == 0) return properties;
  const auto group = metadata.RowGroup(0);
  for (int leaf = 0; leaf < metadata.num_columns(); ++leaf) {
    const auto chunk = group->ColumnChunk(leaf);
    properties.set_read_dictionary(
        leaf, chunk->type() == parquet::Type::BYTE_ARRAY && chunk->has_dictionary_page());
  }
  return properties;
}

// The library reports some faults in a file by throwing, and others by a status.
template <typename Body>
decltype(auto) translating_exceptions(Body body) {
  try {
    return body();
  } catch (const parquet::ParquetException& error) {
    fail(ErrorKind::File, "{}", error.what());
  }
}

std::vector<Segment> read_leaf(FileReader& reader, int group, int leaf, Workers& workers) {
  parquet::ParquetFileReader& file = *reader.parquet_reader();
  if (file.metadata()->schema()->Column(leaf)->physical_type() == parquet::Type::INT96) {
    return read_int96(*file.RowGroup(group), leaf, workers);
  }
  const auto batches = checked(reader.GetRecordBatchReader({group}, {leaf}));
  return import_batches(*batches->schema(), [&] { return checked(batches->Next()); }, workers);
}

// Holds no descriptor between reads, since a glob may match more files than a process may open.
class ParquetFile final : public DataFile {
 public:
  explicit ParquetFile(std::string path) : path_(std::move(path)) {
    const Source source = open_source();
    metadata_ = parquet::ReadMetaData(source);
    properties_ = properties_for(*metadata_);
    const auto reader = make_reader(source);
    std::shared_ptr<arrow::Schema> schema;
    check(reader->GetSchema(&schema));
    schema_ = schema_of(*schema);
    for (const auto& field : reader->manifest().schema_fields)
      leaves_.push_back(field.column_index);
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::vector<Segment> read(std::span<const WantedColumn> columns, Workers& workers,
                            Meter& meter) const override {
    return translating_exceptions([&] {
      std::vector<Segment> groups = empty_groups(columns.size());
      const Source source = open_source();
      const auto size = static_cast<u64>(checked(source->GetSize()));
      std::vector<std::unique_ptr<FileReader>> readers(workers.size());
      const size_t jobs = groups.size() * columns.size();
      workers.for_each(jobs, [&](size_t job, unsigned thread) {
        const size_t group = job / columns.size();
        const size_t at = job % columns.size();
        if (groups[group].rows == 0) return;
        if (!readers[thread]) readers[thread] = make_reader(source);
        groups[group].columns[at] =
            read_chunk(*readers[thread], static_cast<int>(group), columns[at].index, workers);
        meter.add(size / jobs);
      });
      return join_segments(std::move(groups), workers);
    });
  }

 private:
  [[nodiscard]] Source open_source() const { return checked(arrow::io::ReadableFile::Open(path_)); }

  [[nodiscard]] std::unique_ptr<FileReader> make_reader(const Source& source) const {
    auto file =
        parquet::ParquetFileReader::Open(source, parquet::default_reader_properties(), metadata_);
    return checked(FileReader::Make(arrow::default_memory_pool(), std::move(file), properties_));
  }

  [[nodiscard]] std::vector<Segment> empty_groups(size_t columns) const {
    std::vector<Segment> groups;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const i64 rows = metadata_->RowGroup(group)->num_rows();
      if (rows < 0 || rows > i64{kSegmentRows}) {
        fail(ErrorKind::File, "row group {} has {} rows; the limit is {}", group, rows,
             kSegmentRows);
      }
      groups.push_back({static_cast<u32>(rows), std::vector<ColumnPtr>(columns)});
    }
    return groups;
  }

  ColumnPtr read_chunk(FileReader& reader, int group, size_t column, Workers& workers) const {
    const std::vector<Segment> segments = read_leaf(reader, group, leaves_[column], workers);
    if (segments.size() != 1 || i64{segments[0].rows} != metadata_->RowGroup(group)->num_rows()) {
      fail(ErrorKind::File, "column \"{}\" has the wrong number of rows in row group {}",
           schema_[column].name, group);
    }
    return segments[0].columns[0];
  }

  std::string path_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  parquet::ArrowReaderProperties properties_;
  Schema schema_;
  std::vector<int> leaves_;  // Parquet numbers the leaves of nested fields, not the fields.
};

}  // namespace

std::unique_ptr<DataFile> open_parquet(const std::string& path) {
  return translating_exceptions([&] { return std::make_unique<ParquetFile>(path); });
}

}  // namespace sluice::io
