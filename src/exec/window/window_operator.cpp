#include "exec/operators.h"
#include "exec/scan/select.h"
#include "exec/window/first_rows.h"
#include "exec/window/windows.h"

namespace sluice::exec {

Task<bool> run_window(Call call) {
  const auto& [windows, wants_only_first] = *call.node.as<logical::Window>();
  Demand demand;
  if (!call.execution.dispatcher.forces_gpu()) demand.whole = Demand::Whole::IfRoom;
  Chunk chunk = co_await collect(call.input(), std::move(demand), call.execution);
  chunk = co_await select(std::move(chunk), {}, {}, call.input().needed, call.execution);
  call.execution.dispatcher.announce_if_forced("a window function", "it sorts its rows");
  call.execution.note_method(call.node, "sorted on the CPU");
  if (chunk.rows == 0) co_return true;

  std::optional<Buffer<u32>> firsts;
  if (wants_only_first && !windows.empty())
    firsts = co_await window::find_first_rows(windows.front().call, chunk, call.workers());
  if (firsts) chunk = co_await take(std::move(chunk), std::move(*firsts), call.workers());
  chunk.add(co_await window::columns_of(windows, chunk, call.workers()));
  chunk.keep(call.node.needed);
  chunk.is_last = true;
  co_return co_await call.emit(std::move(chunk));
}

}  // namespace sluice::exec
