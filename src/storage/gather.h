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

// The same values. A dictionary that is far longer than the column loses its unused entries.
Task<ColumnPtr> with_short_dictionary(ColumnPtr column, Workers& workers);

// `write(first, codes)` fills in a stretch of the rows. Any thread may call it.
using CodeWriter = std::function<void(u32 first, std::span<u64> codes)>;
Task<ColumnPtr> write_column(Encoding encoding, u32 rows, ExponentRange exponents, CodeWriter write,
                             Workers& workers);

}  // namespace sluice
