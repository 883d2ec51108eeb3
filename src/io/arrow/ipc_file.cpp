#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/type.h>

#include <deque>

#include "io/arrow/bridge.h"
#include "io/arrow_formats.h"

namespace sluice::io {
namespace {

using arrow::ipc::IpcReadOptions;
using arrow::ipc::RecordBatchFileReader;
using arrow::ipc::RecordBatchStreamReader;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;
using Source = std::shared_ptr<arrow::io::RandomAccessFile>;

// The library gives the included fields in the file's order, and all of them if none is named.
struct Selection {
  IpcReadOptions options;
  std::vector<int> order;  // Of the wanted columns among the included ones.

  explicit Selection(std::span<const WantedColumn> columns) {
    options.use_threads = false;
    std::vector<int>& included = options.included_fields;
    for (const WantedColumn& column : columns) included.push_back(static_cast<int>(column.index));
    order = included;
    std::ranges::sort(included);
    for (int& at : order)
      at = static_cast<int>(std::ranges::lower_bound(included, at) - included.begin());
    if (included.empty()) included.push_back(0);
  }

  // The importer trusts a batch's offsets, and a file's may be anything.
  [[nodiscard]] BatchPtr apply(const arrow::RecordBatch& batch) const {
    BatchPtr selected = checked(batch.SelectColumns(order));
    check(selected->ValidateFull());
    return selected;
  }
};

// Batches of the file format, which has an index, so threads decompress one each.
class IndexedBatches {
 public:
  IndexedBatches(Source source, const Selection& selection, Workers& workers, Meter& meter)
      : source_(std::move(source)),
        selection_(selection),
        workers_(workers),
        meter_(meter),
        readers_(workers.size()),
        count_(static_cast<size_t>(reader(0).num_record_batches())) {}

  BatchPtr next() {
    if (ready_.empty()) read_ahead();
    if (ready_.empty()) return nullptr;
    BatchPtr batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  RecordBatchFileReader& reader(unsigned thread) {
    auto& own = readers_[thread];
    if (!own) own = checked(RecordBatchFileReader::Open(source_, selection_.options));
    return *own;
  }

  void read_ahead() {
    const auto size = static_cast<u64>(checked(source_->GetSize()));
    ready_.resize(std::min(count_ - done_, 2 * size_t{workers_.size()}));
    workers_.for_each(ready_.size(), [&](size_t job, unsigned thread) {
      const auto index = static_cast<int>(done_ + job);
      ready_[job] = selection_.apply(*checked(reader(thread).ReadRecordBatch(index)));
      meter_.add(size / count_);
    });
    done_ += ready_.size();
  }

  Source source_;
  const Selection& selection_;
  Workers& workers_;
  Meter& meter_;
  std::vector<std::shared_ptr<RecordBatchFileReader>> readers_;
  size_t count_;
  size_t done_ = 0;
  std::deque<BatchPtr> ready_;
};

class IpcFile final : public DataFile {
 public:
  explicit IpcFile(std::string path) : path_(std::move(path)) {
    constexpr std::string_view kMagic = "ARROW1";
    const Source source = open_source();
    indexed_ = checked(source->ReadAt(0, kMagic.size()))->ToString() == kMagic;
    arrow_schema_ = indexed_ ? checked(RecordBatchFileReader::Open(source))->schema()
                             : checked(RecordBatchStreamReader::Open(open_source()))->schema();
    schema_ = schema_of(*arrow_schema_);
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::vector<Segment> read(std::span<const WantedColumn> columns, Workers& workers,
                            Meter& meter) const override {
    const Selection selection(columns);
    arrow::FieldVector fields;
    for (const WantedColumn& column : columns)
      fields.push_back(arrow_schema_->fields()[column.index]);
    const arrow::Schema schema(std::move(fields));
    const Source source = open_source();
    if (indexed_) {
      IndexedBatches batches(source, selection, workers, meter);
      return import_batches(schema, [&] { return batches.next(); }, workers);
    }
    const auto reader = checked(RecordBatchStreamReader::Open(source, selection.options));
    const auto next = [&]() -> BatchPtr {
      const i64 start = checked(source->Tell());
      const BatchPtr batch = checked(reader->Next());
      meter.add(static_cast<u64>(checked(source->Tell()) - start));
      return batch ? selection.apply(*batch) : nullptr;
    };
    return import_batches(schema, next, workers);
  }

 private:
  [[nodiscard]] Source open_source() const {
    return checked(arrow::io::MemoryMappedFile::Open(path_, arrow::io::FileMode::READ));
  }

  std::string path_;
  bool indexed_ = false;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<DataFile> open_ipc(const std::string& path) {
  return std::make_unique<IpcFile>(path);
}

}  // namespace sluice::io
