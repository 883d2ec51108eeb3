#include <algorithm>

#include "exec/device/chunks.h"
#include "exec/device/windows.h"
#include "exec/operators.h"
#include "exec/scan/select.h"
#include "exec/window/first_rows.h"
#include "exec/window/windows.h"

namespace sluice::exec {

Task<bool> run_window(Call call) {
  const auto& node = *call.node.as<logical::Window>();
  const auto& [windows, wants_only_first] = node;
  Dispatcher& dispatcher = call.execution.dispatcher;
  const auto needs_host = [](const logical::Windowed& column) {
    return column.call.kind == WindowCall::Kind::Holistic ||
           column.call.exclusion != Exclusion::None;
  };
  const bool has_kernels = std::ranges::none_of(windows, needs_host) && device::can_compute(node);
  const bool tries_device = has_kernels && call.execution.uses_device();
  const Demand demand{.whole = Demand::Whole::IfRoom, .takes_device = tries_device};
  Chunk chunk = co_await collect(call.input(), demand, call.execution);
  if (tries_device && chunk.rows != 0) {
    std::optional<Chunk> made =
        co_await device::unless_refused(device::with_windows(chunk, call.node, call.execution),
                                        "a window function", call.execution);
    if (made) {
      call.execution.note_method(call.node, "sorted on the device");
      made->is_last = true;
      co_return co_await call.emit(std::move(*made));
    }
  } else if (chunk.rows != 0) {
    dispatcher.announce_if_forced("a window function", "it has no kernel");
  }
  chunk = co_await select(std::move(chunk), {}, {}, call.input().needed, call.execution);
  const bool would_use_device =
      has_kernels && dispatcher.forces_gpu() && dispatcher.only_explains();
  call.execution.note_method(call.node,
                             would_use_device ? "sorted on the device" : "sorted on the CPU");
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
