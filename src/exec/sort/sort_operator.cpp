#include "exec/compute.h"
#include "exec/operators.h"
#include "exec/scan/select.h"
#include "exec/sort/sort.h"

namespace sluice::exec {
namespace {

Task<Buffer<u32>> sort_chunk(const Chunk& chunk, std::span<const SortKey> keys, u64 wanted,
                             Workers& workers) {
  std::vector<SortColumn> columns;
  for (const SortKey& key : keys) {
    ColumnPtr column = co_await compute(chunk, key.expr, workers);
    columns.push_back({std::move(column), key.descending, key.nulls_first});
  }
  const SortKeys words(std::move(columns));
  co_return co_await sort_rows(words, chunk.rows, wanted, workers);
}

}  // namespace

Task<bool> run_sort(Call call) {
  const std::vector<SortKey>& keys = call.node.as<logical::Sort>()->keys;
  if (keys.empty())
    co_return co_await produce(call.input(), call.demand, call.consume, call.execution);
  const std::optional<u64> wanted = call.demand.order.empty() ? call.demand.top : std::nullopt;
  std::vector<Chunk> chunks;
  const Consumer keep = [&](Chunk chunk) -> Task<bool> {
    chunk = co_await select(std::move(chunk), keys, wanted, call.input().needed, call.execution);
    if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), call.workers());
    if (chunk.rows != 0) chunks.push_back(std::move(chunk));
    co_return true;
  };
  const bool is_whole = !wanted && !call.execution.dispatcher.forces_gpu();
  const Demand below{.hints = call.demand.hints,
                     .order = keys,
                     .top = wanted,
                     .whole = is_whole ? Demand::Whole::IfRoom : Demand::Whole::No,
                     .takes_device = true};
  co_await produce(call.input(), below, keep, call.execution);
  if (chunks.empty()) co_return true;

  Chunk all = co_await concatenate(std::move(chunks), call.workers());
  Buffer<u32> places = co_await sort_chunk(all, keys, wanted.value_or(all.rows), call.workers());
  all.keep(call.node.needed);
  all = co_await take(std::move(all), std::move(places), call.workers());
  all.is_last = true;
  co_return co_await call.emit(std::move(all));
}

}  // namespace sluice::exec
