// Tables in and results out. Only `io/arrow/library/` sees the Arrow C++ library; the rest of the
// core knows Arrow as its C interface alone.
#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <vector>

#include "base/spare_workers.h"
#include "io/part.h"
#include "sluice/sluice.h"
#include "storage/file_request.h"
#include "storage/table.h"

namespace sluice::io {

class Meter;
class TextPredicate;

// By the number of a column.
using TextPredicates = std::map<size_t, std::shared_ptr<TextPredicate>>;

// Opens files as a table with one segment for each file, or more for a very large one. It reads
// the schema now and each column on first use, and keeps what it has read.
class FileTable : public Table {
 public:
  // False once a file has changed or a glob matches other files.
  [[nodiscard]] virtual bool is_current() const = 0;
  // False if one of them is a pipe.
  [[nodiscard]] virtual bool can_be_read_again() const = 0;
  // Whether each call of `read_parts` waits for a server.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  // For a host that may not block on a server. Such a table cannot be scanned whole, and
  // `read_parts` gives only what has been requested and has arrived.
  [[nodiscard]] virtual bool must_request_parts() const { return false; }
  [[nodiscard]] virtual std::shared_ptr<Pending> request_parts(
      std::span<const size_t> /*parts*/, std::span<const size_t> /*columns*/) {
    return nullptr;
  }
  // Whether it has kept all of these, so that scanning them reads nothing.
  [[nodiscard]] virtual bool keeps(std::span<const size_t> /*columns*/) { return false; }
  // Frees the columns that it keeps.
  virtual void unload() {}
  // What progress reports call it.
  [[nodiscard]] virtual const std::string& name() const = 0;

  // Its rows in order. There are none if a file can only be read whole.
  [[nodiscard]] virtual std::span<const Part> parts() const = 0;
  [[nodiscard]] virtual Bounds bounds(size_t part, size_t column) const = 0;
  // One or more parts in ascending order, of at most `kSegmentRows` together. It keeps nothing.
  [[nodiscard]] virtual Segment read_parts(std::span<const size_t> parts,
                                           std::span<const size_t> columns,
                                           const TextPredicates& predicates, Workers& workers,
                                           Meter& meter) const = 0;

  [[nodiscard]] u64 rows_in_parts() const;
  // As a sample.
  [[nodiscard]] Segment read_part(size_t part, std::span<const size_t> columns,
                                  Workers& workers) const;
};

[[nodiscard]] std::shared_ptr<FileTable> open_files(const FileRequest& request, Workers& workers);

// Reads the stream to its end and releases it. The table holds none of the stream's memory.
[[nodiscard]] TablePtr import_arrow(ArrowArrayStream* stream, Workers& workers);

using NamedTable = std::pair<std::string, TablePtr>;
// Tables in memory as one, whose columns and types match as those of files must.
[[nodiscard]] TablePtr concatenate_tables(std::span<const NamedTable> pieces, Workers& workers);

// A statement's rows. No value is `State::Error`.
struct Rows {
  Schema schema;
  std::vector<Batch> batches;
};

void export_arrow(std::shared_ptr<const Rows> rows, ArrowArrayStream* out,
                  const SpareWorkers::Lender& threads = {});
void write_rows(const std::shared_ptr<const Rows>& rows, Format format, std::ostream& out);

}  // namespace sluice::io
