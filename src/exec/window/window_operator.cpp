#include "exec/operators.h"
#include "exec/scan/select.h"
#include "exec/window/windows.h"
#include "logical/columns.h"

namespace sluice::exec {

Task<bool> run_window(Call call) {
  const std::vector<logical::Windowed>& windows = call.node.as<logical::Window>()->windows;
  Chunk chunk = co_await collect(call.input(), {}, call.execution);
  chunk = co_await select(std::move(chunk), {}, {}, call.input().needed, call.execution);
  call.execution.dispatcher.announce_if_forced("a window function", "it sorts its rows");
  call.execution.note_method(call.node, "sorted on the CPU");
  if (chunk.rows == 0) co_return true;

  const ColumnSet read = logical::columns_read_by(call.node);
  Segment segment{.rows = chunk.rows};
  for (const ColumnId id : read)
    segment.columns.push_back(co_await fetch(chunk.column(id), call.workers()));
  std::vector<WindowCall> calls;
  for (const logical::Windowed& column : windows) {
    for_window_exprs(calls.emplace_back(column.call),
                     [&](ExprPtr& expr) { expr = by_position(expr, read); });
  }
  const std::vector<ColumnPtr> results =
      co_await window::columns_of(calls, segment, call.workers());
  std::vector<ChunkColumn> added;
  for (const logical::Windowed& column : windows)
    added.push_back({column.id, results[added.size()]});
  chunk.add(std::move(added));
  chunk.keep(call.node.needed);
  chunk.is_last = true;
  co_return co_await call.emit(std::move(chunk));
}

}  // namespace sluice::exec
