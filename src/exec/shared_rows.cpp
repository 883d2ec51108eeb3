// WITH tables that several operators read, and recursive ones.

#include "base/error.h"
#include "exec/compute.h"
#include "exec/device/chunks.h"
#include "exec/list_rows.h"
#include "exec/operators.h"
#include "exec/scan/key_tests.h"
#include "exec/scan/select.h"
#include "physical/merge/row_index.h"

namespace sluice::exec {
namespace {

Task<Batch> rows_of_branch(const logical::Node& recursion, size_t branch, Execution& execution) {
  const logical::Node& input = *recursion.inputs[branch];
  Chunk chunk = co_await collect(input, {}, execution);
  chunk = co_await live_rows(std::move(chunk), input.needed, execution);
  std::vector<ExprPtr> columns = recursion.as<logical::Recursion>()->rows.branches[branch];
  const RowList rows = list_rows(chunk, columns);
  co_return co_await evaluate_whole(rows, columns, execution.workers);
}

Batch unseen_among(const Batch& rows, physical::RowIndex& seen) {
  auto next = static_cast<u32>(seen.size());
  const Buffer<u32> numbers = seen.insert(rows, false);
  Buffer<u32> unseen;
  for (u32 row = 0; row < numbers.size(); ++row) {
    if (numbers[row] != next) continue;
    unseen.push_back(row);
    ++next;
  }
  return rows.take(unseen);
}

Chunk chunk_of(const Segment& segment, std::span<const logical::TypedColumn> columns) {
  std::vector<ChunkColumn> own;
  for (const logical::TypedColumn& column : columns)
    own.push_back({column.id, segment.columns[own.size()]});
  Chunk chunk{.rows = segment.rows};
  chunk.add(std::move(own));
  return chunk;
}

}  // namespace

Task<bool> run_cte(Call call) {
  const auto& ref = *call.node.as<logical::CteRef>();
  const logical::Node& plan = *ref.cte->plan;
  Execution& execution = call.execution;
  if (!execution.shared_rows.contains(ref.cte.get())) {
    CountedVector<Chunk> chunks;
    const Consumer keep = [&](Chunk chunk) -> Task<bool> {
      // A table's own columns cost nothing to keep, and each reader's scan can apply the filters.
      if (device::holds(chunk)) {
        chunk = co_await device::compact(chunk, device::as_they_are(chunk, plan.needed), execution);
      } else if (!chunk.origin.kept) {
        chunk = co_await live_rows(std::move(chunk), plan.needed, execution);
      }
      if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), execution.workers);
      if (chunk.rows != 0) chunks.push_back(std::move(chunk));
      co_return true;
    };
    const Demand all{.at_once = true, .takes_device = true};
    co_await produce(plan, all, keep, execution);
    execution.shared_rows.emplace(ref.cte.get(), std::move(chunks));
  }
  const CountedVector<Chunk>& chunks = execution.shared_rows.at(ref.cte.get());
  for (const Chunk& shared : chunks) {
    Chunk chunk = shared;
    co_await project(chunk, ref.columns, execution.workers);
    chunk.keep(call.node.needed);
    chunk.origin.node = &call.node;
    chunk.origin.streamed = false;
    chunk.is_last = &shared == &chunks.back();
    add_hints(chunk, call.demand.hints);
    if (!co_await call.consume(std::move(chunk))) co_return false;
  }
  co_return true;
}

// Rounds may be many and small, so their rows go on in ever larger chunks. A LIMIT still ends it.
Task<bool> run_recursion(Call call) {
  constexpr size_t kLargestChunk = size_t{1} << 20;
  const auto& recursion = *call.node.as<logical::Recursion>();
  std::vector<Type> types;
  for (const logical::TypedColumn& column : recursion.rows.columns) types.push_back(column.type);
  physical::RowIndex seen(types);
  std::vector<Batch> waiting;
  size_t waiting_rows = 0;
  size_t given = 0;
  for (size_t branch = 0;; branch = 1) {
    Batch found;
    std::exception_ptr failure;  // The rows that wait may be all that the reader wants.
    try {
      found = co_await rows_of_branch(call.node, branch, call.execution);
      if (recursion.is_distinct) found = unseen_among(found, seen);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Data) throw;
      failure = std::current_exception();
    }
    const bool ends = found.rows == 0 || call.execution.dispatcher.only_explains();
    if (!ends) {
      call.execution.working_tables[recursion.name] = encode_segment(found, call.workers());
      waiting_rows += waiting.emplace_back(std::move(found)).rows;
    }
    if (waiting_rows > (ends ? 0 : std::min(given, kLargestChunk))) {
      const Batch rows = co_await concatenate_batches(std::exchange(waiting, {}), call.workers());
      given += std::exchange(waiting_rows, 0);
      Chunk chunk = chunk_of(encode_segment(rows, call.workers()), recursion.rows.columns);
      if (!co_await call.emit(std::move(chunk))) co_return false;
    }
    if (failure) std::rethrow_exception(failure);
    if (ends) co_return true;
  }
}

Task<bool> run_working_table(Call call) {
  const auto& table = *call.node.as<logical::WorkingTable>();
  if (const auto found = call.execution.stand_ins.find(table.name);
      found != call.execution.stand_ins.end())
    co_return co_await found->second(call);
  Chunk chunk = chunk_of(call.execution.working_tables.at(table.name), table.columns);
  chunk.is_last = true;
  co_return co_await call.emit(std::move(chunk));
}

}  // namespace sluice::exec
