#include "exec/device/windows.h"

#include <algorithm>

#include "exec/device/chunks.h"
#include "exec/device/keys.h"
#include "exec/device/order.h"
#include "exec/window/layout.h"
#include "gpu/relations/first_rows.h"
#include "gpu/relations/windows.h"
#include "logical/columns.h"

namespace sluice::exec::device {
namespace {

using WindowKind = WindowCall::Kind;

// No more are needed to leave any partition.
i64 amount_of(const WindowCall& window) {
  if (!window.amount) return 1;
  return static_cast<i64>(
      std::clamp<i128>(window.amount->values->integer(0), -i128{kNoRow}, i128{kNoRow}));
}

bool has_kernel(const WindowCall& window) {
  if (window.ignores_nulls || window.kind == WindowKind::Holistic ||
      window.exclusion != Exclusion::None)
    return false;
  if (window.amount && (window.amount->op != Op::Constant || !window.amount->values->valid(0)))
    return false;
  if (window.kind == WindowKind::Ntile) return amount_of(window) > 0;
  return window.kind != WindowKind::Aggregate || window.call.kind <= AggregateKind::Max ||
         window.call.is_arg_extreme();
}

// The windows of one layout. Their expressions are Inputs of a chunk that has its own codes.
class Windower {
 public:
  Windower(const Chunk& inputs, gpu::Ordered ordered, Execution& execution)
      : inputs_(inputs), ordered_(std::move(ordered)), execution_(execution) {}

  Task<ColumnPtr> column_of(const WindowCall& window) {
    gpu::Gpu& gpu = execution_.gpu();
    if (window.kind <= WindowKind::Ntile)
      co_return co_await gpu::compute_ranks(window.kind, amount_of(window), ordered_, gpu);
    const gpu::Frames frames = co_await gpu::find_frames(edges_of(window), ordered_, gpu);
    const AggregateCall& call = window.call;
    const ColumnPtr values = read(call.argument);
    gpu::RowMap picks;
    if (window.kind != WindowKind::Aggregate) {
      const i64 number = window.kind >= WindowKind::Nth ? amount_of(window) : 1;
      picks.listed =
          co_await gpu::pick_nth(number, window.kind == WindowKind::Last, frames, ordered_, gpu);
    } else if (call.kind == AggregateKind::Count) {
      co_return co_await gpu::count_in_frames(values, frames, ordered_, gpu);
    } else if (call.kind <= AggregateKind::Avg) {
      co_return co_await gpu::sum_in_frames(call, values, frames, ordered_, gpu);
    } else {
      const std::vector<SortColumn> merits = window::merits_of(call, values, read(call.second));
      picks.listed = co_await gpu::pick_best(merits, frames, ordered_, gpu);
    }
    if (window.fallback) co_return co_await or_fallback(window, std::move(picks));
    co_return gpu::mapped_column(values, std::move(picks), inputs_.rows, true);
  }

 private:
  [[nodiscard]] ColumnPtr read(const ExprPtr& input) const {
    return input ? inputs_.column(input->index).column : nullptr;
  }

  // The frame of lag or lead is the one row that it wants.
  [[nodiscard]] std::array<gpu::Edge, 2> edges_of(const WindowCall& window) const {
    if (window.kind < WindowKind::Nth) {
      const gpu::Edge edge{window.kind == WindowKind::Lag ? -amount_of(window) : amount_of(window)};
      return {edge, edge};
    }
    const auto edge_of = [&](const FrameEdge& given) {
      gpu::Edge edge{given.steps, window.steps_by_rows, read(given.bound)};
      if (given.bound)
        edge.key = {read(given.key), window.order[0].descending, window.order[0].nulls_first};
      return edge;
    };
    return {edge_of(window.start), edge_of(window.end)};
  }

  Task<ColumnPtr> or_fallback(const WindowCall& window, gpu::RowMap picks) {
    const Type type = window.call.type;
    Chunk parts{.rows = inputs_.rows, .origin = inputs_.origin};
    parts.columns = {{0, gpu::has_entry_column(picks, parts.rows)},
                     {1, gpu::mapped_column(read(window.call.argument), picks, parts.rows, false)},
                     {2, read(window.fallback)}};
    const ExprPtr either = make_call(
        Op::Case, type, {make_input(0, TypeId::Boolean), make_input(1, type), make_input(2, type)});
    std::vector<logical::Computed> only(1, {0, either});
    parts = co_await compact(std::move(parts), std::move(only), execution_);
    co_return parts.columns.front().column;
  }

  const Chunk& inputs_;
  gpu::Ordered ordered_;
  Execution& execution_;
};

gpu::Ordering ordering_of(const WindowCall& window, const Chunk& inputs) {
  std::vector<SortKey> keys;
  for (const ExprPtr& key : window.partition) keys.push_back({key});
  keys.insert(keys.end(), window.order.begin(), window.order.end());
  return {sort_columns(keys, inputs), inputs.rows, window.partition.size()};
}

// Drops rows that cannot come first, from the chunk and from its windows' inputs.
Task<Done> keep_first_rows(const WindowCall& window, Chunk& chunk, Chunk& inputs,
                           Execution& execution) {
  const gpu::Ordering ordering = ordering_of(window, inputs);
  gpu::HeapArray flags = co_await gpu::flag_first_rows(ordering, execution.gpu());
  if (!flags) co_return Done{};
  ColumnSet ids;
  for (const ChunkColumn& column : inputs.columns) ids.push_back(column.id);
  std::erase_if(chunk.columns,
                [&](const ChunkColumn& own) { return logical::contains(ids, own.id); });
  chunk.add(std::move(inputs.columns));
  ids.clear();
  for (const ChunkColumn& column : chunk.columns) ids.push_back(column.id);
  std::vector<logical::Computed> columns = as_they_are(chunk, ids);
  const ExprPtr is_first = make_input(execution.new_column(), TypeId::Boolean);
  chunk.add({{is_first->index, gpu::flag_column(std::move(flags), chunk.rows)}});
  chunk.filters.push_back(is_first);
  inputs = chunk = co_await compact(std::move(chunk), std::move(columns), execution);
  co_return Done{};
}

}  // namespace

bool can_compute(const logical::Window& node) {
  return std::ranges::all_of(node.windows, has_kernel, &logical::Windowed::call);
}

Task<Chunk> with_windows(Chunk chunk, const logical::Node& node, Execution& execution) {
  chunk = co_await from_host(std::move(chunk), execution);
  std::vector<logical::Windowed> windows = node.as<logical::Window>()->windows;
  // Without a filter, the reader takes the other columns from where they are.
  const bool is_filtered = chunk.is_filtered();
  std::vector<logical::Computed> written;
  if (is_filtered) written = as_they_are(chunk, node.needed);
  for (logical::Windowed& window : windows) {
    WindowCall& call = window.call;
    for (ExprPtr* const own : {&call.start.bound, &call.start.key, &call.end.bound, &call.end.key})
      *own = *own ? comparable(*own, chunk) : nullptr;
    for_window_exprs(call, [&](ExprPtr& expr) {
      if (expr && &expr != &call.amount) expr = as_column(expr, written, execution);
    });
  }
  Chunk inputs = co_await compact(chunk, std::move(written), execution);
  if (is_filtered) chunk = inputs;
  if (chunk.rows == 0) co_return chunk;
  chunk.keep(node.needed);
  if (node.as<logical::Window>()->wants_only_first && !windows.empty())
    co_await keep_first_rows(windows.front().call, chunk, inputs, execution);

  for (const window::SharedLayout& shared : window::shared_layouts(windows)) {
    gpu::Ordering ordering = ordering_of(windows[shared.windows.front()].call, inputs);
    ordering.with_peers = shared.with_peers;
    gpu::Ordered ordered = co_await order_rows(ordering, execution);
    Windower windower(inputs, std::move(ordered), execution);
    for (const size_t index : shared.windows) {
      ColumnPtr column = co_await windower.column_of(windows[index].call);
      chunk.add({{windows[index].id, std::move(column)}});
    }
  }
  chunk.keep(node.needed);
  co_return chunk;
}

}  // namespace sluice::exec::device
