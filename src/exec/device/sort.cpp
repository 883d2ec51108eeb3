#include "exec/device/sort.h"

#include "exec/device/chunks.h"
#include "exec/device/order.h"
#include "logical/columns.h"

namespace sluice::exec::device {

Task<Chunk> sort(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                 ColumnSet columns, Execution& execution) {
  chunk = co_await from_host(std::move(chunk), execution);
  std::vector<logical::Computed> written = as_they_are(chunk, columns);
  std::vector<SortKey> keys(order.begin(), order.end());
  for (SortKey& key : keys) key.expr = as_column(key.expr, written, execution);
  chunk = co_await compact(std::move(chunk), std::move(written), execution);
  if (chunk.rows == 0) co_return chunk;
  const gpu::Ordering ordering{sort_columns(keys, chunk), chunk.rows};
  const gpu::Ordered ordered = co_await order_rows(ordering, execution);
  chunk.keep(columns);
  chunk.rows = static_cast<u32>(std::min<u64>(chunk.rows, wanted.value_or(chunk.rows)));
  for (ChunkColumn& column : chunk.columns)
    column.column = gpu::mapped_column(column.column, {ordered.rows}, chunk.rows, false);
  co_return chunk;
}

}  // namespace sluice::exec::device
