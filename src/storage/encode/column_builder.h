#pragma once

#include <memory>
#include <span>

#include "storage/column.h"

namespace sluice {

enum class TextOrder : u8 { Sorted, Any };

// Makes one column of parts that threads read in any order.
class ColumnBuilder {
 public:
  // One thread appends all the rows of a part, in order.
  struct Place {
    size_t part;
    unsigned thread;
  };

  ColumnBuilder() = default;
  ColumnBuilder(const ColumnBuilder&) = delete;
  ColumnBuilder& operator=(const ColumnBuilder&) = delete;
  virtual ~ColumnBuilder() = default;

  // Text is copied.
  virtual void add(Place place, const Vector& values) = 0;
  // Row i is `entries[indices[i]]`, or NULL where the index is -1. No entry is NULL.
  virtual void add(Place place, const Vector& entries, std::span<const i32> indices) = 0;
  // Once every part has just the rows that were promised. Nothing may follow.
  [[nodiscard]] virtual ColumnPtr finish() = 0;
};

// There is at least one row, and at most `kSegmentRows`.
[[nodiscard]] std::unique_ptr<ColumnBuilder> make_column_builder(
    Type type, std::span<const u32> part_rows, Workers& workers,
    TextOrder order = TextOrder::Sorted);

// The two kinds that it chooses for DOUBLE and for what is held as bytes.
[[nodiscard]] std::unique_ptr<ColumnBuilder> make_double_builder(std::span<const u32> part_rows,
                                                                 Workers& workers);
[[nodiscard]] std::unique_ptr<ColumnBuilder> make_text_builder(Type type, size_t parts,
                                                               TextOrder order, Workers& workers);

}  // namespace sluice
