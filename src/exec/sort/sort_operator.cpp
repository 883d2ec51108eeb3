#include "exec/compute.h"
#include "exec/device/chunks.h"
#include "exec/device/sort.h"
#include "exec/operators.h"
#include "exec/scan/select.h"
#include "exec/sort/sort.h"
#include "exec/sort/sort_chunk.h"

namespace sluice::exec {
namespace {

// The host is quicker with few rows, and a scan finds the few that a top k wants.
bool sorts_on_device(const Chunk& chunk, std::optional<u64> wanted, const Execution& execution) {
  constexpr u32 kFewRows = 4096;
  return execution.uses_device() && chunk.is_last && chunk.rows > kFewRows &&
         wanted.value_or(chunk.rows) > std::max(kFewRows, chunk.rows / 256);
}

}  // namespace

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

Task<bool> run_sort(Call call) {
  const std::vector<SortKey>& keys = call.node.as<logical::Sort>()->keys;
  if (keys.empty())
    co_return co_await produce(call.input(), call.demand, call.consume, call.execution);
  const std::optional<u64> wanted = call.demand.order.empty() ? call.demand.top : std::nullopt;
  std::vector<Chunk> chunks;
  std::optional<Chunk> sorted;
  u64 weight = 0;
  const Consumer keep = [&](Chunk chunk) -> Task<bool> {
    if (chunks.empty() && sorts_on_device(chunk, wanted, call.execution)) {
      sorted = co_await device::unless_refused(
          device::sort(chunk, keys, wanted, call.node.needed, call.execution), "a sort",
          call.execution);
      if (sorted) co_return true;
    }
    chunk = co_await select(std::move(chunk), keys, wanted, call.input().needed, call.execution);
    if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), call.workers());
    if (call.execution.spills())
      call.execution.require_room(call.input(), weight += weight_of(chunk));
    if (chunk.rows != 0) chunks.push_back(std::move(chunk));
    co_return true;
  };
  const Demand below{.hints = call.demand.hints,
                     .order = keys,
                     .top = wanted,
                     .whole = wanted ? Demand::Whole::No : Demand::Whole::IfRoom,
                     .takes_device = true};
  co_await produce(call.input(), below, keep, call.execution);
  if (sorted) {
    call.execution.note_method(call.node, "sorted on the device");
    co_return co_await call.emit(std::move(*sorted));
  }
  if (chunks.empty()) co_return true;

  Chunk all = co_await concatenate(std::move(chunks), call.workers());
  Buffer<u32> places = co_await sort_chunk(all, keys, wanted.value_or(all.rows), call.workers());
  all.keep(call.node.needed);
  all = co_await take(std::move(all), std::move(places), call.workers());
  all.is_last = true;
  co_return co_await call.emit(std::move(all));
}

}  // namespace sluice::exec
