#include "exec/window/windows.h"

#include "exec/window/functions.h"
#include "sql/binder/calls/windows.h"

namespace sluice::exec::window {
namespace {

Task<Vector> compute(const WindowCall& window, Sorted sorted) {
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

Task<ColumnPtr> column_of(const WindowCall& window, Sorted sorted) {
  Batch by_place{.rows = sorted.layout.size()};
  by_place.columns.push_back(co_await compute(window, sorted));
  RowList by_row(std::move(by_place));
  Buffer<u32> places(sorted.layout.size());
  for (u32 place = 0; place < places.size(); ++place) places[sorted.layout.rows[place]] = place;
  by_row.reorder(std::move(places));
  const std::vector<ExprPtr> only(1, make_input(0, window.call.type));
  const std::vector<Segment> encoded = co_await evaluate_to_segments(by_row, only, sorted.workers);
  co_return encoded.front().columns.front();
}

}  // namespace

Task<std::vector<ColumnPtr>> columns_of(std::span<const WindowCall> windows, const Segment& segment,
                                        Workers& workers) {
  std::vector<ColumnPtr> columns(windows.size());
  for (size_t first = 0; first < windows.size(); ++first) {
    if (columns[first]) continue;
    const Layout layout = co_await lay_out(windows[first], segment, workers);
    RowList rows(segment);
    rows.reorder(layout.rows);
    const Sorted sorted{layout, rows, workers};
    for (size_t index = first; index < windows.size(); ++index) {
      if (sql::same_layout(windows[first], windows[index]))
        columns[index] = co_await column_of(windows[index], sorted);
    }
  }
  co_return columns;
}

}  // namespace sluice::exec::window
