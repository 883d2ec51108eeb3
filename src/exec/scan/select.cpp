#include "exec/scan/select.h"

#include "base/stopwatch.h"
#include "cpu/cpu.h"
#include "exec/device/chunks.h"
#include "exec/row_list.h"
#include "exec/scan/scan_input.h"
#include "physical/selection.h"

namespace sluice::exec {
namespace {

Task<physical::SelectProgram> plan_select(const ScanInput& input, std::span<const SortKey> order,
                                          std::optional<u64> wanted) {
  physical::SearchExtractor extractor = input.extractor();
  const ExprPtr searched = extractor.extract(input.filter());
  physical::PlanningContext context = co_await input.context(extractor);
  const std::function make = [&] {
    return physical::plan_selection(searched, order, wanted, input.segment(), context);
  };
  co_return co_await plan_on(context, make);
}

}  // namespace

Task<std::optional<Buffer<u32>>> find_rows(const Chunk& chunk, std::span<const SortKey> order,
                                           std::optional<u64> wanted, Execution& execution) {
  Dispatcher& dispatcher = execution.dispatcher;
  std::vector<SortKey> keys(order.begin(), wanted ? order.end() : order.begin());
  std::vector<ExprPtr> exprs = exprs_of(keys);
  const ScanInput input = co_await ScanInput::of(chunk, exprs, execution);
  for (size_t at = 0; at < keys.size(); ++at)
    exprs[at] = keys[at].expr = input.over_segment(exprs[at]);
  const physical::SelectProgram program = co_await plan_select(input, keys, wanted);
  if (!input.filter() && !program.limit && !dispatcher.forces_gpu()) {
    dispatcher.record_copy(chunk.rows);
    co_return dispatcher.only_explains() ? std::optional(Buffer<u32>()) : std::nullopt;
  }
  physical::Selected selected = co_await dispatcher.run(program);
  // A row after the last one wanted was never needed, whether or not a back end looked at it.
  const bool enough =
      program.rank.empty() && program.limit && selected.rows.size() == *program.limit;
  if (selected.failed_row && (!enough || *selected.failed_row <= selected.rows.back()))
    input.throw_error_of(*selected.failed_row, exprs);
  if (selected.rows.size() == chunk.rows) co_return std::nullopt;
  co_return std::move(selected.rows);
}

Task<Chunk> select(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                   const ColumnSet& columns, Execution& execution) {
  if (device::holds(chunk))
    co_return co_await device::to_host(std::move(chunk), order, wanted, columns, execution);
  // Up to here, sorting them all is quicker than planning a scan.
  constexpr u32 kFewRows = 4096;
  std::optional<Buffer<u32>> rows;
  const bool ranks = !order.empty() && wanted && chunk.rows > kFewRows;
  if (chunk.rows != 0 && (chunk.is_filtered() || chunk.origin.table != nullptr || ranks))
    rows = co_await find_rows(chunk, order, wanted, execution);
  chunk.filters.clear();
  chunk.key_tests.clear();
  chunk.keep(columns);
  if (rows) co_return co_await take(std::move(chunk), std::move(*rows), execution.workers);
  co_return chunk;
}

Task<Chunk> live_rows(Chunk chunk, const ColumnSet& columns, Execution& execution) {
  if (chunk.is_filtered() || device::holds(chunk))
    co_return co_await select(std::move(chunk), {}, {}, columns, execution);
  chunk.keep(columns);
  co_return chunk;
}

Task<u64> count_live_rows(const Chunk& chunk, Execution& execution) {
  if (!chunk.is_filtered()) co_return chunk.rows;
  const Stopwatch watch;
  if (device::holds(chunk)) {
    const u32 live = co_await device::count_live_rows(chunk, execution);
    execution.dispatcher.take_off_clock(watch.ms());
    co_return live;
  }
  const ScanInput input = co_await ScanInput::of(chunk, {}, execution);
  // Searches stay in the filter, since answering them would add to the report.
  const physical::SearchExtractor none = input.extractor();
  const physical::PlanningContext context = co_await input.context(none);
  const physical::SelectProgram program =
      physical::plan_selection(input.filter(), {}, {}, input.segment(), context);
  const physical::Selected selected = co_await cpu::run(program, execution.workers);
  execution.dispatcher.take_off_clock(watch.ms());
  co_return selected.rows.size();
}

}  // namespace sluice::exec
