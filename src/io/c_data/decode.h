#pragma once

#include <span>

#include "io/c_data/format.h"
#include "storage/column.h"

namespace sluice::io {

// Rows of an array. `first` counts from the start of its buffers, so it includes the offset.
struct ArraySlice {
  const ArrowArray* array;
  size_t first;
  size_t rows;
};

// The rows of the slices, in order, as one column that holds none of their memory.
[[nodiscard]] ColumnPtr encode_slices(const ArrowType& type, std::span<const ArraySlice> slices,
                                      Workers& workers);

// The values of an array that has no dictionary. Text views the array's memory.
[[nodiscard]] Vector decode_slice(const ArrowType& type, const ArraySlice& slice);

// By its bitmap, since a producer need not have counted its NULLs.
[[nodiscard]] bool holds_null(const ArraySlice& slice);

}  // namespace sluice::io
