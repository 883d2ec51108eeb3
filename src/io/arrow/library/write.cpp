#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/writer.h>

#include <cerrno>
#include <ostream>

#include "io/arrow/library/functions.h"

namespace sluice::io::library {
namespace {

// Counts its own position, because a pipe has none.
class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(std::ostream& out) : out_(out) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, i64 size) override {
    if (out_ && !out_.write(static_cast<const char*>(data), static_cast<std::streamsize>(size)))
      reason_ = errno;
    position_ += size;
    return out_ ? arrow::Status::OK() : arrow::Status::IOError("the output cannot be written");
  }
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<i64> Tell() const override { return position_; }
  [[nodiscard]] bool closed() const override { return closed_; }
  // The `errno` of the write that failed.
  [[nodiscard]] int reason() const { return reason_; }

 private:
  std::ostream& out_;
  i64 position_ = 0;
  int reason_ = 0;
  bool closed_ = false;
};

// `open` makes a writer for a schema and a sink.
template <typename Open>
void write_batches(ArrowArrayStream* rows, const std::vector<std::string>& names, std::ostream& out,
                   Open open) {
  const auto sink = std::make_shared<Sink>(out);
  try {
    const auto batches = checked(arrow::ImportRecordBatchReader(rows));
    const auto writer = checked(open(checked(batches->schema()->WithNames(names)), sink));
    while (const auto batch = checked(batches->Next())) {
      check(writer->WriteRecordBatch(*checked(batch->RenameColumns(names))));
    }
    check(writer->Close());
  } catch (const std::exception&) {
    if (out) throw;
  }
  if (!out) errno = sink->reason();
}

}  // namespace

void write_parquet(ArrowArrayStream* rows, const std::vector<std::string>& names, std::ostream& out,
                   Codec codec) {
  const auto properties =
      parquet::WriterProperties::Builder().compression(compression_of(codec))->build();
  write_batches(rows, names, out, [&](const auto& schema, const auto& sink) {
    return parquet::arrow::FileWriter::Open(*schema, arrow::default_memory_pool(), sink,
                                            properties);
  });
}

void write_ipc(ArrowArrayStream* rows, const std::vector<std::string>& names, std::ostream& out,
               Codec /*codec*/) {
  write_batches(rows, names, out, [&](const auto& schema, const auto& sink) {
    return arrow::ipc::MakeFileWriter(sink, schema);
  });
}

}  // namespace sluice::io::library
