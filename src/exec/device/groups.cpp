#include "exec/device/groups.h"

#include "exec/device/chunks.h"
#include "exec/list_rows.h"
#include "function/rewrite.h"
#include "gpu/relations/groups.h"
#include "physical/top_n_pruning.h"
#include "route/estimate.h"

namespace sluice::exec::device {
namespace {

// The host finishes fewer in the time of the round trips that this would add.
constexpr u64 kManyForDevice = u64{1} << 12;
constexpr u64 kManyToDrop = u64{1} << 15;

bool drops_many(const GroupQuery& query, const physical::Pass& pass, Workers& workers) {
  const bool ranks = query.wanted && !query.order.empty();
  if (pass.program.slots(kManyToDrop) || (!query.having && !ranks)) return false;
  if (!query.having &&
      physical::plan_top_n_pruning(query.grouping, pass, query.order, query.wanted.value_or(0)))
    return false;
  return route::estimate(pass.program, &workers).groups >= kManyToDrop;
}

}  // namespace

Task<std::optional<Chunk>> group(const GroupQuery& query, const physical::Pass& pass,
                                 bool feeds_device, Execution& execution) {
  const bool pays = feeds_device ? !pass.program.slots(kManyForDevice)
                                 : drops_many(query, pass, execution.workers);
  if (!pays || !gpu::finishes_on_device(query.grouping, pass)) co_return std::nullopt;
  const std::optional<gpu::DeviceGroups> groups =
      co_await execution.dispatcher.run_to_columns(query.grouping, pass);
  if (!groups) co_return std::nullopt;
  Chunk chunk{.rows = groups->count, .origin = {query.node}, .is_last = true};
  for (const ColumnPtr& column : groups->columns)
    chunk.columns.push_back({chunk.columns.size(), column});
  co_return chunk;
}

Task<std::vector<Batch>> to_batches(Chunk groups, const GroupQuery& query, Execution& execution) {
  ColumnSet all;
  for (const ChunkColumn& column : groups.columns) all.push_back(column.id);
  std::vector<ExprPtr> exprs = exprs_of(as_they_are(groups, all));
  Chunk filtered = groups;
  filtered.filters = conjuncts_of(query.having);
  std::optional<Chunk> kept;
  try {
    kept = co_await to_host(std::move(filtered), query.order,
                            query.order.empty() ? std::nullopt : query.wanted, all, execution);
  } catch (const physical::Refusal&) {
    kept.reset();  // The host tests and ranks them all.
  }
  if (!kept) kept = co_await to_host(std::move(groups), {}, {}, all, execution);
  std::vector<Batch> pieces(1);
  if (kept->rows == 0) {
    for (const ExprPtr& expr : exprs) pieces[0].columns.emplace_back(expr->type, 0);
    co_return pieces;
  }
  const RowList rows = list_rows(*kept, exprs);
  pieces = co_await evaluate_to_batches(rows, exprs, execution.workers);
  const Workers::Body test = [&](size_t index, unsigned) {
    pieces[index] = query.candidates_among(std::move(pieces[index]));
  };
  co_await for_pieces(pieces, test, execution.workers);
  co_return pieces;
}

}  // namespace sluice::exec::device
