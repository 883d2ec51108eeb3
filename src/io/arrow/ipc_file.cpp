#include <deque>

#include "base/recycler.h"
#include "io/arrow/library.h"
#include "io/arrow_formats.h"
#include "io/c_data/format.h"
#include "io/c_data/import.h"

namespace sluice::io {
namespace {

constexpr BlockSource kRecycledBlocks{recycler::take, recycler::give_back};

class Batches {
 public:
  Batches(const std::string& path, std::span<const WantedColumn> columns, Workers& workers,
          Meter& meter)
      : path_(path), workers_(workers), meter_(meter), readers_(workers.size()) {
    for (const WantedColumn& column : columns) fields_.push_back(static_cast<int>(column.index));
  }

  [[nodiscard]] Owned<ArrowSchema> schema() { return reader(0).schema(); }

  Owned<ArrowArray> next() {
    const std::optional<size_t> count = reader(0).batch_count();
    if (!count) return read(0, 0);
    if (ready_.empty()) read_ahead(*count);
    if (ready_.empty()) return {};
    Owned<ArrowArray> batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  IpcReader& reader(unsigned thread) {
    auto& own = readers_[thread];
    if (!own) own = arrow_library().open_ipc(path_, fields_, kRecycledBlocks);
    return *own;
  }

  Owned<ArrowArray> read(size_t index, unsigned thread) {
    Owned<ArrowArray> batch = reader(thread).read(index);
    meter_.add(reader(thread).last_bytes());
    return batch;
  }

  // With an index, threads decompress a batch each.
  void read_ahead(size_t count) {
    ready_.resize(std::min(count - done_, 2 * size_t{workers_.size()}));
    workers_.for_each(ready_.size(), [&](size_t job, unsigned thread) {
      ready_[job] = read(done_ + job, thread);
    });
    done_ += ready_.size();
  }

  const std::string& path_;
  std::vector<int> fields_;
  Workers& workers_;
  Meter& meter_;
  std::vector<std::unique_ptr<IpcReader>> readers_;
  size_t done_ = 0;
  std::deque<Owned<ArrowArray>> ready_;
};

class IpcFile final : public DataFile {
 public:
  explicit IpcFile(std::string path)
      : path_(std::move(path)),
        schema_(
            schema_of(*arrow_library().open_ipc(path_, std::nullopt, kRecycledBlocks)->schema())) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::vector<Segment> read(std::span<const WantedColumn> columns, Workers& workers,
                            Meter& meter) const override {
    Batches batches(path_, columns, workers, meter);
    return import_batches(*batches.schema(), [&] { return batches.next(); }, workers);
  }

 private:
  std::string path_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<DataFile> open_ipc(const std::string& path) {
  return std::make_unique<IpcFile>(path);
}

}  // namespace sluice::io
