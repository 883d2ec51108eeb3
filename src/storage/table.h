// A table is a list of segments, and each segment encodes its columns in its own way:
//
//   Table ── Segment ── Column ── Codes      1, 2, 4 or 8 bytes a row
//                              ├─ Encoding   what a code means
//                              └─ Zones      min and max of each row group
//
// A query computes a partial result on each segment's codes and merges those by value.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "storage/column.h"
#include "storage/struct_fields.h"

namespace sluice {

// Row numbers within a segment, and sums of 32-bit digits over it, then fit their integers.
inline constexpr u32 kSegmentRows = u32{1} << 30;

struct Segment {
  u32 rows = 0;
  // One for each field of the schema. Null where the column was not asked for.
  std::vector<ColumnPtr> columns;
  // A lookup join adds columns that have an entry for each code of a key, and not for each row.
  // No stored segment has any.
  struct Keyed {
    ColumnPtr column;
    ColumnPtr key;
  };
  std::vector<Keyed> keyed;

  // Null unless the column is keyed.
  [[nodiscard]] ColumnPtr key_of(const ColumnPtr& column) const;
  [[nodiscard]] Vector decode(size_t column, std::span<const u32> wanted) const;
};

class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  // Every row in order, with at least these columns, none of them unsupported.
  // No segment is empty. A table over files reads here what it has not read before.
  [[nodiscard]] virtual std::vector<Segment> scan(std::span<const size_t> columns,
                                                  Workers& workers) = 0;

  [[nodiscard]] const StructFields& fields() const;
  // As `scan`, where a column may be one of those fields.
  [[nodiscard]] virtual std::vector<Segment> scan_with_fields(std::span<const size_t> columns,
                                                              Workers& workers);

 private:
  mutable std::once_flag lists_fields_;
  mutable std::optional<StructFields> fields_;
};

using TablePtr = std::shared_ptr<Table>;

// Puts neighbouring pieces, which hold the same columns, into as few segments as will hold them.
// Drops empty pieces, and frees each column's pieces as soon as they are copied.
[[nodiscard]] std::vector<Segment> concatenate_segments(std::vector<Segment> pieces,
                                                        Workers& workers);

[[nodiscard]] Segment encode_segment(const Batch& batch, Workers& workers);

[[nodiscard]] u64 rows_in(std::span<const Segment> segments);
[[nodiscard]] u64 bytes_of(std::span<const Segment> segments);

// A table held in memory.
[[nodiscard]] TablePtr make_table(Schema schema, std::vector<Segment> segments);

}  // namespace sluice
