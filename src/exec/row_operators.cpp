// The operators that take each chunk by itself.

#include "exec/compute.h"
#include "exec/device/chunks.h"
#include "exec/operators.h"
#include "exec/scan/select.h"
#include "logical/columns.h"
#include "optimizer/folding.h"

namespace sluice::exec {
namespace {

// Only live rows may fail, and only they are worth computing for.
Task<Chunk> with_columns(Chunk chunk, std::span<const logical::Computed> columns,
                         const logical::Node& input, Call call) {
  const auto is_free = [](const logical::Computed& column) { return column.expr->op == Op::Input; };
  const bool computes = !std::ranges::all_of(columns, is_free);
  if (computes && call.demand.takes_device && device::holds(chunk)) {
    std::vector<logical::Computed> all = device::as_they_are(chunk, call.node.needed);
    all.insert(all.end(), columns.begin(), columns.end());
    std::optional<Chunk> made = co_await device::unless_refused(
        device::compact(chunk, std::move(all), call.execution), "an expression", call.execution);
    if (made) co_return std::move(*made);
  }
  if (computes) chunk = co_await live_rows(std::move(chunk), input.needed, call.execution);
  if (chunk.rows != 0) co_await project(chunk, columns, call.workers());
  chunk.keep(call.node.needed);
  co_return chunk;
}

// Passes on chunks in their order, with the small ones put together: that costs less than planning
// and launching each.
class Coalescer {
 public:
  explicit Coalescer(const Call& call) : call_(call) {}

  Task<bool> add(Chunk chunk) {
    constexpr u32 kSmallRows = 1 << 13;
    constexpr u32 kEnoughRows = 1 << 16;
    // A LIMIT may never need the next one.
    if (chunk.rows > kSmallRows || call_.demand.rows ||
        call_.execution.dispatcher.only_explains()) {
      if (!co_await flush(false)) co_return false;
      if (chunk.rows == 0) co_return true;
      co_return co_await call_.consume(std::move(chunk));
    }
    chunk = co_await live_rows(std::move(chunk), call_.node.needed, call_.execution);
    rows_ += chunk.rows;
    if (chunk.rows != 0) waiting_.push_back(std::move(chunk));
    if (rows_ < kEnoughRows) co_return true;
    co_return co_await flush(false);
  }

  Task<bool> flush(bool is_last) {
    if (std::exchange(rows_, 0) == 0) co_return true;
    Chunk all = co_await concatenate(std::exchange(waiting_, {}), call_.workers());
    all.is_last = is_last;
    co_return co_await call_.emit(std::move(all));
  }

 private:
  const Call& call_;
  std::vector<Chunk> waiting_;
  u32 rows_ = 0;
};

}  // namespace

Task<bool> run_filter(Call call) {
  const std::vector<ExprPtr>& conditions = call.node.as<logical::Filter>()->conditions;
  if (std::ranges::any_of(conditions, optimizer::never_holds)) co_return true;
  const Consumer filter = [&](Chunk chunk) {
    chunk.filters.insert(chunk.filters.end(), conditions.begin(), conditions.end());
    return call.consume(std::move(chunk));
  };
  Demand below = call.demand.passed_on();
  below.takes_device = true;
  co_return co_await produce(call.input(), below, filter, call.execution);
}

Task<bool> run_project(Call call) {
  const std::vector<logical::Computed>& columns = call.node.as<logical::Project>()->columns;
  Demand below = call.demand.passed_on();
  below.takes_device = true;
  std::erase_if(below.hints, [&](const KeyTest& hint) {
    return !logical::contains(call.input().needed, hint.column);
  });
  std::ranges::move(hints_through(call.demand.hints, columns), std::back_inserter(below.hints));
  const Consumer add = [&](Chunk chunk) -> Task<bool> {
    chunk = co_await with_columns(std::move(chunk), columns, call.input(), call);
    if (chunk.rows == 0) co_return true;
    co_return co_await call.consume(std::move(chunk));
  };
  co_return co_await produce(call.input(), below, add, call.execution);
}

Task<bool> run_union(Call call) {
  const auto& all = *call.node.as<logical::UnionAll>();
  Coalescer output(call);
  for (size_t branch = 0; branch < all.branches.size(); ++branch) {
    std::vector<logical::Computed> columns;
    for (const logical::TypedColumn& column : all.columns)
      columns.push_back({column.id, all.branches[branch][columns.size()]});
    Demand below = call.demand.passed_on();
    below.hints = hints_through(call.demand.hints, columns);
    const Consumer add = [&](Chunk chunk) -> Task<bool> {
      chunk.is_last &= branch + 1 == all.branches.size();
      chunk = co_await with_columns(std::move(chunk), columns, call.input(branch), call);
      co_return co_await output.add(std::move(chunk));
    };
    if (!co_await produce(call.input(branch), below, add, call.execution)) co_return false;
  }
  co_return co_await output.flush(true);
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
  const Demand below{.rows = wanted, .top = wanted, .takes_device = true};
  co_await produce(call.input(), below, cut, call.execution);
  co_return wants_more;
}

}  // namespace sluice::exec
