#include "exec/window/windows.h"

#include "exec/window/functions.h"
#include "sql/binder/calls/windows.h"

namespace sluice::exec::window {
namespace {

Task<ChunkColumn> column_of(const WindowCall& window, Sorted sorted) {
  if (window.kind <= WindowCall::Kind::Ntile) return compute_ranks(window, sorted);
  if (window.kind <= WindowCall::Kind::Last) return pick_by_position(window, sorted);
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
  for (size_t first = 0; first < windows.size(); ++first) {
    if (columns[first].column) continue;
    const auto shares_layout = [&](const logical::Windowed& other) {
      return sql::same_layout(windows[first].call, other.call);
    };
    const bool with_peers = std::ranges::any_of(windows.subspan(first), [&](const auto& other) {
      return shares_layout(other) && needs_peers(other.call);
    });
    const Layout layout = co_await lay_out(windows[first].call, with_peers, chunk, workers);
    const Sorted sorted{layout, chunk, workers};
    for (size_t index = first; index < windows.size(); ++index) {
      if (!shares_layout(windows[index])) continue;
      columns[index] = co_await column_of(windows[index].call, sorted);
      columns[index].id = windows[index].id;
    }
  }
  co_return columns;
}

}  // namespace sluice::exec::window
