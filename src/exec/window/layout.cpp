#include "exec/window/layout.h"

#include <numeric>

#include "exec/compute.h"
#include "sql/binder/calls/windows.h"

namespace sluice::exec::window {
namespace {

// One partition, all of whose rows are peers.
Layout in_given_order(u32 rows) {
  Partitioned all{Buffer<u32>(rows), {0, rows}, {0, rows}};
  std::iota(all.rows.begin(), all.rows.end(), 0);
  return {std::move(all)};
}

// The number of the stretch that holds the place.
u32 stretch_at(std::span<const u32> starts, u32 place) {
  return static_cast<u32>(std::ranges::upper_bound(starts, place) - starts.begin()) - 1;
}

// The number of each place's stretch. Short stretches would defeat a branch, so their starts are
// marked and then counted.
Buffer<u32> stretches_at(std::span<const u32> starts, Places places) {
  Buffer<u32> numbers(places.size());
  std::ranges::fill(numbers, 0);
  u32 stretch = numbers[0] = stretch_at(starts, places.first);
  while (starts[++stretch] < places.end) numbers[starts[stretch] - places.first] = 1;
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  return numbers;
}

bool needs_peers(const WindowCall& window) {
  using Kind = WindowCall::Kind;
  if (window.kind < Kind::Nth) return window.kind >= Kind::Rank && window.kind <= Kind::CumeDist;
  const auto counts_groups = [&](const FrameEdge& edge) {
    return edge.bound || (edge.steps && !window.steps_by_rows);
  };
  return window.exclusion > Exclusion::Row || counts_groups(window.start) ||
         counts_groups(window.end);
}

}  // namespace

u32 Layout::group_at(u32 place) const { return stretch_at(group_starts, place); }

std::vector<SharedLayout> shared_layouts(std::span<const logical::Windowed> windows) {
  std::vector<SharedLayout> layouts;
  for (size_t index = 0; index < windows.size(); ++index) {
    auto same = std::ranges::find_if(layouts, [&](const SharedLayout& layout) {
      return sql::same_layout(windows[layout.windows.front()].call, windows[index].call);
    });
    if (same == layouts.end()) same = layouts.emplace(same);
    same->windows.push_back(index);
    same->with_peers |= needs_peers(windows[index].call);
  }
  return layouts;
}

std::vector<SortColumn> merits_of(const AggregateCall& call, ColumnPtr values, ColumnPtr seconds) {
  std::vector<SortColumn> merits;
  if (seconds) merits.push_back({std::move(seconds)});
  merits.push_back({std::move(values)});
  merits[0].descending = call.kind == AggregateKind::Max || call.kind == AggregateKind::ArgMax;
  return merits;
}

Task<std::vector<SortColumn>> order_columns(const WindowCall& window, const Chunk& chunk,
                                            Workers& workers) {
  std::vector<SortColumn> columns;
  for (const SortKey& key : window.order) {
    ColumnPtr column = co_await compute(chunk, key.expr, workers);
    columns.push_back({std::move(column), key.descending, key.nulls_first});
  }
  co_return columns;
}

Task<Layout> lay_out(const WindowCall& window, bool with_peers, const Chunk& chunk,
                     Workers& workers) {
  std::vector<SortColumn> columns;
  for (const ExprPtr& key : window.partition) {
    ColumnPtr column = co_await compute(chunk, key, workers, TextOrder::Any);
    columns.push_back({std::move(column)});
  }
  std::ranges::move(co_await order_columns(window, chunk, workers), std::back_inserter(columns));
  if (columns.empty()) co_return in_given_order(chunk.rows);
  const SortKeys keys(std::move(columns), window.partition.size());
  Partitioned sorted = co_await sort_into_partitions(keys, chunk.rows, with_peers, workers);
  co_return Layout{std::move(sorted)};
}

Block::Block(const Layout& layout, size_t block_number) : number(block_number) {
  places.first = static_cast<u32>(number) * kPlaces;
  places.end = std::min(places.first + kPlaces, layout.size());
  partitions.resize(places.size());
  std::ranges::transform(stretches_at(layout.partition_starts, places), partitions.begin(),
                         [starts = layout.partition_starts.data()](u32 own) {
                           return Places{starts[own], starts[own + 1]};
                         });
  if (!layout.group_starts.empty()) groups = stretches_at(layout.group_starts, places);
}

Vector ByPlace::read(Places places) const {
  if (column) return column->decode(places.first, places.size());
  return constant ? constant->values->repeat(0, places.size()) : Vector();
}

Task<ByPlace> Sorted::by_place(ExprPtr expr, TextOrder order) const {
  if (!expr || expr->op == Op::Constant) co_return ByPlace{.constant = expr};
  const ColumnPtr by_row = co_await compute(chunk, expr, workers, order);
  ColumnPtr column = co_await gather(*by_row, layout.rows, false, workers);
  co_return ByPlace{std::move(column)};
}

Task<Vector> Sorted::decoded(ByPlace values) const {
  if (!values.column) co_return values.read({0, layout.size()});
  const RowList places(Segment{layout.size(), {values.column}});
  const std::vector<ExprPtr> only(1, make_input(0, values.column->encoding().type));
  Batch whole = co_await evaluate_whole(places, only, workers);
  co_return std::move(whole.columns.front());
}

Task<Done> Sorted::for_blocks(BlockBody body, size_t run) const {
  const Workers::Body visit = [&](size_t index, unsigned thread) {
    for (size_t block = index * run; block < std::min((index + 1) * run, blocks()); ++block) {
      workers.throw_if_cancelled();
      body(Block(layout, block), thread);
    }
  };
  co_return co_await workers.run(ceil_div(blocks(), run), visit);
}

Task<ColumnPtr> Sorted::to_column(Type made, Type type, BlockValues make, size_t run) const {
  std::vector<u32> sizes(blocks(), Block::kPlaces);
  sizes.back() = layout.size() - (Block::kPlaces * static_cast<u32>(sizes.size() - 1));
  std::unique_ptr<ColumnBuilder> builder = make_column_builder(made, sizes, workers);
  const BlockBody add = [&](const Block& block, unsigned thread) {
    builder->add({block.number, thread}, make(block, thread));
  };
  co_await for_blocks(add, run);
  const ColumnPtr in_order = builder->finish();
  builder.reset();
  co_return co_await scatter(*in_order, layout.rows, type, workers);
}

}  // namespace sluice::exec::window
