#include "exec/device/order.h"

#include "base/stopwatch.h"

namespace sluice::exec::device {

std::vector<physical::SortColumn> sort_columns(std::span<const SortKey> keys, const Chunk& chunk) {
  std::vector<physical::SortColumn> columns;
  for (const SortKey& key : keys)
    columns.push_back({chunk.column(key.expr->index).column, key.descending, key.nulls_first});
  return columns;
}

Task<gpu::Ordered> order_rows(const gpu::Ordering& ordering, Execution& execution) {
  const Stopwatch watch;
  gpu::Ordered ordered = co_await gpu::order_rows(ordering, execution.gpu());
  if (execution.dispatcher.analyzes()) co_await execution.gpu().read({});
  execution.dispatcher.record_on_device(
      "radix-sort", {.scan = {.rows = ordering.rows}}, ordering.rows, watch.ms(),
      "Each thread ranks keys with counters of its own, so no skew can contend.");
  co_return ordered;
}

}  // namespace sluice::exec::device
