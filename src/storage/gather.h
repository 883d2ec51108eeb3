#pragma once

#include <span>

#include "storage/column.h"

namespace sluice {

inline constexpr u32 kNoRow = ~u32{0};

// These rows of the column, of which there is at least one, with NULL for `kNoRow`. It keeps the
// column's encoding where it can, so some codes may go unused. The arguments must outlive the task.
Task<ColumnPtr> gather(const Column& column, std::span<const u32> rows, Workers& workers);

}  // namespace sluice
