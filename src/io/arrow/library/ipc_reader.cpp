#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "io/arrow/library/block_pool.h"
#include "io/arrow/library/functions.h"

namespace sluice::io::library {
namespace {

using arrow::ipc::RecordBatchFileReader;
using arrow::ipc::RecordBatchStreamReader;

class Reader final : public IpcReader {
 public:
  // The file is read, not mapped: a mapped one that is cut short would end the process.
  Reader(const std::string& path, const std::optional<std::vector<int>>& fields,
         arrow::MemoryPool* pool)
      : source_(checked(arrow::io::ReadableFile::Open(path, pool))),
        size_(checked(source_->GetSize())) {
    constexpr std::string_view kMagic = "ARROW1";
    arrow::ipc::IpcReadOptions options;
    options.use_threads = false;
    options.memory_pool = pool;
    if (fields) options.included_fields = include(*fields);
    if (checked(source_->ReadAt(0, kMagic.size()))->ToString() == kMagic) {
      indexed_ = checked(RecordBatchFileReader::Open(source_, options));
    } else {
      // This never asks for more than the file holds, whatever a damaged message claims.
      input_ = checked(arrow::io::RandomAccessFile::GetStream(source_, 0, size_));
      stream_ = checked(RecordBatchStreamReader::Open(input_, options));
    }
    schema_ = indexed_ ? indexed_->schema() : stream_->schema();
    if (!fields) return;
    arrow::FieldVector chosen;
    for (const int at : order_) chosen.push_back(schema_->fields().at(static_cast<size_t>(at)));
    schema_ = arrow::schema(std::move(chosen));
  }

  [[nodiscard]] Owned<ArrowSchema> schema() const override {
    Owned<ArrowSchema> result;
    check(arrow::ExportSchema(*schema_, result.get()));
    return result;
  }

  [[nodiscard]] std::optional<size_t> batch_count() const override {
    if (!indexed_) return std::nullopt;
    return static_cast<size_t>(indexed_->num_record_batches());
  }

  Owned<ArrowArray> read(size_t index) override {
    const i64 start = indexed_ ? 0 : checked(input_->Tell());
    auto batch =
        checked(indexed_ ? indexed_->ReadRecordBatch(static_cast<int>(index)) : stream_->Next());
    last_bytes_ =
        indexed_ ? size_ / indexed_->num_record_batches() : checked(input_->Tell()) - start;
    Owned<ArrowArray> result;
    if (!batch) return result;
    batch = checked(batch->SelectColumns(order_));
    // The importer trusts a batch's offsets, and a file's may be anything.
    check(batch->ValidateFull());
    check(arrow::ExportRecordBatch(*batch, result.get()));
    return result;
  }

  [[nodiscard]] u64 last_bytes() const override { return static_cast<u64>(last_bytes_); }

 private:
  // The library gives the included fields in the file's order, and all of them if none is named.
  std::vector<int> include(const std::vector<int>& fields) {
    std::vector<int> included = fields;
    std::ranges::sort(included);
    for (const int field : fields) {
      order_.push_back(
          static_cast<int>(std::ranges::lower_bound(included, field) - included.begin()));
    }
    if (included.empty()) included.push_back(0);
    return included;
  }

  std::shared_ptr<arrow::io::RandomAccessFile> source_;
  i64 size_;
  std::shared_ptr<arrow::io::InputStream> input_;  // Of a stream.
  std::vector<int> order_;                         // Of the wanted fields among the included ones.
  std::shared_ptr<RecordBatchFileReader> indexed_;
  std::shared_ptr<RecordBatchStreamReader> stream_;
  std::shared_ptr<arrow::Schema> schema_;
  i64 last_bytes_ = 0;
};

}  // namespace

std::unique_ptr<IpcReader> open_ipc(const std::string& path,
                                    const std::optional<std::vector<int>>& fields,
                                    BlockSource blocks) {
  // Never destroyed, because batches outlive their reader.
  static auto* const kPool = new BlockPool(blocks);
  return std::make_unique<Reader>(path, fields, kPool);
}

}  // namespace sluice::io::library
