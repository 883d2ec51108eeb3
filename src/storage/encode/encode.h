// Loading is two steps. Each thread encodes the piece it has read, and `concatenate` then gives
// the pieces one encoding. Decoded values never exist for more than a piece at a time.
#pragma once

#include <optional>
#include <span>

#include "storage/column.h"

namespace sluice {

// Values as codes. Rows that are not Valid have the null code.
struct Encoded {
  Encoding encoding;
  Buffer<u64> codes;
};

// Empty unless they are floats.
[[nodiscard]] ExponentRange exponents_of(const Vector& values);

// As `base + stride * code`. Nothing for text, or when 64 bits cannot span the values.
[[nodiscard]] std::optional<Encoded> encode_affine(const Vector& values);
[[nodiscard]] Encoded encode_dictionary(const Vector& values);

// The column copies the text it needs, so `values` may view memory that is about to go.
[[nodiscard]] ColumnPtr encode_column(const Vector& values, Workers& workers);
// Row i is `values[indices[i]]`, or NULL where the index is -1. `values` may be in any
// order, and hold repeats, NULLs and entries that no row uses.
[[nodiscard]] ColumnPtr encode_column(const Vector& values, std::span<const i32> indices,
                                      Workers& workers);

// One column holding the rows of one or more pieces of one type, at most `kSegmentRows` together.
[[nodiscard]] ColumnPtr concatenate(std::span<const ColumnPtr> pieces, Workers& workers);

}  // namespace sluice
