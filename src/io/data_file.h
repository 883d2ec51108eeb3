#pragma once

#include <span>
#include <vector>

#include "io/files/byte_source.h"
#include "io/meter.h"
#include "io/part.h"
#include "io/text_predicate.h"
#include "storage/table.h"

namespace sluice::io {

struct WantedColumn {
  size_t index;  // In the file's schema.
  Type type;     // The table's, which another file may have widened.
  TextPredicate* predicate = nullptr;

  // `read_as` is the type that the file gives.
  [[nodiscard]] std::unique_ptr<ColumnBuilder> make_builder(Type read_as,
                                                            std::span<const u32> part_rows,
                                                            Workers& workers) const;
};

// One open file of any format. Its errors leave it to the caller to name the file.
class DataFile {
 public:
  DataFile() = default;
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;
  virtual ~DataFile() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  // Null unless it can give each field of a struct by itself, as a column with that number.
  [[nodiscard]] virtual const StructFields* fields() const { return nullptr; }
  // True if the file stores text, and so can give any column as text. Otherwise a file gives each
  // column in its own type.
  [[nodiscard]] virtual bool infers_types() const { return false; }
  // Segments with just these columns, in this order. Every call cuts the rows at the same places,
  // and adds about the file's size to the meter.
  [[nodiscard]] virtual std::vector<Segment> read(std::span<const WantedColumn> columns,
                                                  Workers& workers, Meter& meter) const = 0;
};

// A file that knows where its rows lie, and so can be read a few parts at a time.
class PartedFile : public DataFile {
 public:
  [[nodiscard]] virtual std::span<const Part> parts() const = 0;
  // Of a supported column, in the file's own type.
  [[nodiscard]] virtual Bounds bounds(size_t /*part*/, size_t /*column*/) const { return {}; }
  // Whether reading its parts takes requests to a server. If so, `ranges_of` gives what they need.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  [[nodiscard]] virtual std::vector<ByteRange> ranges_of(
      std::span<const size_t> /*parts*/, std::span<const WantedColumn> /*columns*/) const {
    return {};
  }
  // One or more parts, of at most `kSegmentRows` together. Adds their bytes to the meter.
  [[nodiscard]] virtual Segment read_parts(std::span<const size_t> parts,
                                           std::span<const WantedColumn> columns, Workers& workers,
                                           Meter& meter) const = 0;

  [[nodiscard]] std::vector<Segment> read(std::span<const WantedColumn> columns, Workers& workers,
                                          Meter& meter) const final;

 protected:
  [[nodiscard]] std::vector<u32> rows_of(std::span<const size_t> parts) const;
};

}  // namespace sluice::io
