// Columns made of some rows of another, without decoding them.
#pragma once

#include "storage/column.h"

namespace sluice {

inline constexpr u32 kNoRow = ~u32{0};

// These rows of the column, of which there is at least one. If it `pads`, some may be `kNoRow`,
// which gives NULL. It keeps the column's encoding where it can, so some codes may go unused. The
// arguments must outlive the task.
Task<ColumnPtr> gather(const Column& column, std::span<const u32> rows, bool pads,
                       Workers& workers);

// The inverse: the column's row i goes to `rows[i]`, and they fill every row. The result has
// `type`, which is the column's or a wider one of the same scale.
Task<ColumnPtr> scatter(const Column& column, std::span<const u32> rows, Type type,
                        Workers& workers);

// Stores wait in order, so their places are fetched ahead.
template <typename T>
void scatter_items(std::span<const T> items, std::span<const u32> places, T* out) {
  constexpr size_t kAhead = 32;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i + kAhead < items.size()) __builtin_prefetch(out + places[i + kAhead], 1);
    out[places[i]] = items[i];
  }
}

// The same values. A dictionary that is far longer than the column loses its unused entries.
Task<ColumnPtr> with_short_dictionary(ColumnPtr column, Workers& workers);

// `write(first, codes)` fills in a stretch of the rows. Any thread may call it.
using CodeWriter = std::function<void(u32 first, std::span<u64> codes)>;
Task<ColumnPtr> write_column(Encoding encoding, u32 rows, ExponentRange exponents, CodeWriter write,
                             Workers& workers);

}  // namespace sluice
