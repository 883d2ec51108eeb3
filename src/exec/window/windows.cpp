#include "exec/window/windows.h"

#include "exec/window/functions.h"

namespace sluice::exec::window {
namespace {

Task<ChunkColumn> column_of(const WindowCall& window, Sorted sorted) {
  if (window.kind <= WindowCall::Kind::Ntile) return compute_ranks(window, sorted);
  if (window.kind <= WindowCall::Kind::Last) return pick_by_position(window, sorted);
  if (window.kind == WindowCall::Kind::Holistic) return compute_holistic(window, sorted);
  switch (window.call.kind) {
    case AggregateKind::Count: return count_in_frames(window, sorted);
    case AggregateKind::Min:
    case AggregateKind::Max:
    case AggregateKind::ArgMin:
    case AggregateKind::ArgMax: return pick_extremes(window, sorted);
    default: return sum_in_frames(window, sorted);
  }
}

}  // namespace

Task<std::vector<ChunkColumn>> columns_of(std::span<const logical::Windowed> windows,
                                          const Chunk& chunk, Workers& workers) {
  std::vector<ChunkColumn> columns(windows.size());
  for (const SharedLayout& shared : shared_layouts(windows)) {
    const WindowCall& first = windows[shared.windows.front()].call;
    const Layout layout = co_await lay_out(first, shared.with_peers, chunk, workers);
    const Sorted sorted{layout, chunk, workers};
    for (const size_t index : shared.windows) {
      columns[index] = co_await column_of(windows[index].call, sorted);
      columns[index].id = windows[index].id;
    }
  }
  co_return columns;
}

}  // namespace sluice::exec::window
