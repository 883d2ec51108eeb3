// Chunks with columns on the device. A scan reads those beside the host's, so filters and probes
// are still put off until a program runs. These functions run one.
#pragma once

#include "exec/operators.h"
#include "gpu/relations/rows.h"

namespace sluice::exec::device {

// Whether only the device can find its live rows, or read one of its columns.
[[nodiscard]] bool holds(const Chunk& chunk);

// Each expression is an operand. Throws a `Refusal` for one that has no codes.
Task<gpu::RowProgram> plan_rows(const Chunk& chunk, std::vector<ExprPtr> exprs,
                                Execution& execution);

// The live rows, with just these columns, each of which has its own codes on the device.
Task<Chunk> compact(Chunk chunk, std::vector<logical::Computed> columns, Execution& execution);
[[nodiscard]] std::vector<logical::Computed> as_they_are(const Chunk& chunk, const ColumnSet& ids);
// An Input for the expression, which joins the columns unless it is one of them.
ExprPtr as_column(const ExprPtr& expr, std::vector<logical::Computed>& columns,
                  Execution& execution);
// A column of each row's number.
[[nodiscard]] ColumnPtr row_numbers(u32 rows);

// As `select`. Only the device's columns are read back, and the host's get row numbers.
Task<Chunk> to_host(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                    ColumnSet columns, Execution& execution);
// Leaves no column that goes by row numbers. A few rows that an operator has made go to the heap.
Task<Chunk> from_host(Chunk chunk, Execution& execution);

// Nothing after a `Refusal`. The host then does that work alone, which a forced back end announces.
Task<std::optional<Chunk>> unless_refused(Task<Chunk> work, std::string_view what,
                                          Execution& execution);

Task<u32> count_live_rows(const Chunk& chunk, Execution& execution);

}  // namespace sluice::exec::device
