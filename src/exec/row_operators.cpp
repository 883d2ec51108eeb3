// The operators that take each chunk by itself.

#include "exec/operators.h"
#include "exec/scan/select.h"
#include "logical/columns.h"
#include "optimizer/folding.h"

namespace sluice::exec {
namespace {

// Only live rows may fail, and only they are worth computing for.
Task<bool> add_columns(Chunk chunk, std::span<const logical::Computed> columns,
                       const logical::Node& input, Call call) {
  const auto is_free = [](const logical::Computed& column) { return column.expr->op == Op::Input; };
  if (!std::ranges::all_of(columns, is_free))
    chunk = co_await live_rows(std::move(chunk), input.needed, call.execution);
  if (chunk.rows == 0) co_return true;
  co_await project(chunk, columns, call.workers());
  chunk.keep(call.node.needed);
  co_return co_await call.consume(std::move(chunk));
}

}  // namespace

Task<bool> run_filter(Call call) {
  const std::vector<ExprPtr>& conditions = call.node.as<logical::Filter>()->conditions;
  if (std::ranges::any_of(conditions, optimizer::never_holds)) co_return true;
  const Consumer filter = [&](Chunk chunk) {
    chunk.filters.insert(chunk.filters.end(), conditions.begin(), conditions.end());
    return call.consume(std::move(chunk));
  };
  const Demand below = call.demand.passed_on();
  co_return co_await produce(call.input(), below, filter, call.execution);
}

Task<bool> run_project(Call call) {
  const std::vector<logical::Computed>& columns = call.node.as<logical::Project>()->columns;
  Demand below = call.demand.passed_on();
  std::erase_if(below.hints, [&](const KeyTest& hint) {
    return !logical::contains(call.input().needed, hint.column);
  });
  std::ranges::move(hints_through(call.demand.hints, columns), std::back_inserter(below.hints));
  const Consumer add = [&](Chunk chunk) {
    return add_columns(std::move(chunk), columns, call.input(), call);
  };
  co_return co_await produce(call.input(), below, add, call.execution);
}

Task<bool> run_union(Call call) {
  const auto& all = *call.node.as<logical::UnionAll>();
  for (size_t branch = 0; branch < all.branches.size(); ++branch) {
    std::vector<logical::Computed> columns;
    for (const logical::TypedColumn& column : all.columns)
      columns.push_back({column.id, all.branches[branch][columns.size()]});
    Demand below = call.demand.passed_on();
    below.hints = hints_through(call.demand.hints, columns);
    const Consumer add = [&](Chunk chunk) {
      chunk.is_last &= branch + 1 == all.branches.size();
      return add_columns(std::move(chunk), columns, call.input(branch), call);
    };
    if (!co_await produce(call.input(branch), below, add, call.execution)) co_return false;
  }
  co_return true;
}

Task<bool> run_limit(Call call) {
  const auto& limit = *call.node.as<logical::Limit>();
  if (limit.count == 0) co_return true;
  std::optional<u64> wanted = limit.wanted();
  u64 skipped = limit.offset;
  bool wants_more = true;
  const Consumer cut = [&](Chunk chunk) -> Task<bool> {
    chunk = co_await select(std::move(chunk), {}, wanted, call.node.needed, call.execution);
    const auto end = static_cast<u32>(std::min<u64>(chunk.rows, wanted.value_or(chunk.rows)));
    const auto first = static_cast<u32>(std::min<u64>(end, skipped));
    skipped -= first;
    if (wanted) *wanted -= end;
    chunk = co_await slice(std::move(chunk), first, end - first, call.workers());
    chunk.is_last |= wanted == 0;
    wants_more = co_await call.emit(std::move(chunk));
    co_return wants_more&& wanted != 0;
  };
  const Demand below{.rows = wanted, .top = wanted};
  co_await produce(call.input(), below, cut, call.execution);
  co_return wants_more;
}

}  // namespace sluice::exec
