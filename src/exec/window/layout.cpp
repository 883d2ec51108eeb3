#include "exec/window/layout.h"

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/sort/sort.h"

namespace sluice::exec::window {
namespace {

// The number of the stretch that holds the place.
u32 stretch_at(std::span<const u32> starts, u32 place) {
  return static_cast<u32>(std::ranges::upper_bound(starts, place) - starts.begin()) - 1;
}

// Calls `note(index, stretch)` for each place. Short stretches would defeat a branch.
template <typename Note>
void for_stretches(std::span<const u32> starts, Places places, Note note) {
  u32 stretch = stretch_at(starts, places.first);
  for (u32 index = 0; index < places.size(); ++index) {
    stretch += starts[stretch + 1] == places.first + index ? 1 : 0;
    note(index, stretch);
  }
}

Task<Buffer<u32>> places_that_start(const Buffer<Start>& starts, Start least, Workers& workers) {
  const auto starts_one = [all = starts.data(), least](size_t place) {
    return all[place] >= least;
  };
  return places_where(starts.size(), starts_one, workers);
}

}  // namespace

u32 Layout::group_at(u32 place) const { return stretch_at(group_starts, place); }

bool needs_peers(const WindowCall& window) {
  using Kind = WindowCall::Kind;
  if (window.kind < Kind::Nth) return window.kind >= Kind::Rank && window.kind <= Kind::CumeDist;
  const auto counts_groups = [&](const FrameEdge& edge) {
    return edge.bound || (edge.steps && !window.steps_by_rows);
  };
  return counts_groups(window.start) || counts_groups(window.end);
}

Task<Layout> lay_out(const WindowCall& window, bool with_peers, const Chunk& chunk,
                     Workers& workers) {
  std::vector<SortColumn> columns;
  for (const ExprPtr& key : window.partition) {
    ColumnPtr column = co_await compute(chunk, key, workers, TextOrder::Any);
    columns.push_back({std::move(column)});
  }
  for (const SortKey& key : window.order) {
    ColumnPtr column = co_await compute(chunk, key.expr, workers);
    columns.push_back({std::move(column), key.descending, key.nulls_first});
  }
  const SortKeys keys(std::move(columns), window.partition.size());
  Layout layout;
  Buffer<Start> starts;
  starts.reserve(size_t{chunk.rows} + 1);
  layout.rows = co_await sort_rows(keys, chunk.rows, chunk.rows, workers, &starts);
  starts.push_back(Start::Partition);
  layout.partition_starts = co_await places_that_start(starts, Start::Partition, workers);
  if (with_peers) layout.group_starts = co_await places_that_start(starts, Start::Group, workers);
  co_return layout;
}

Block::Block(const Layout& layout, size_t block_number) : number(block_number) {
  places.first = static_cast<u32>(number) * kPlaces;
  places.end = std::min(places.first + kPlaces, layout.size());
  partitions.resize(places.size());
  for_stretches(layout.partition_starts, places,
                [out = partitions.data(), starts = layout.partition_starts.data()](
                    u32 index, u32 own) { out[index] = {starts[own], starts[own + 1]}; });
  if (layout.group_starts.empty()) return;
  groups.resize(places.size());
  for_stretches(layout.group_starts, places,
                [out = groups.data()](u32 index, u32 own) { out[index] = own; });
}

Vector ByPlace::read(Places places) const {
  if (column) return column->decode(places.first, places.size());
  return constant ? constant->values->repeat(0, places.size()) : Vector();
}

Task<ByPlace> Sorted::by_place(ExprPtr expr) const {
  if (!expr || expr->op == Op::Constant) co_return ByPlace{.constant = expr};
  const ColumnPtr by_row = co_await compute(chunk, expr, workers);
  co_return ByPlace{co_await gather(*by_row, layout.rows, false, workers)};
}

Task<Vector> Sorted::all_by_place(ExprPtr expr) const {
  if (!expr) co_return Vector();
  const ByPlace values = co_await by_place(expr);
  const RowList places(layout.size(), [&](std::span<const u64> own, size_t) {
    return values.read({static_cast<u32>(own.front()), static_cast<u32>(own.back()) + 1});
  });
  const std::vector<ExprPtr> only(1, make_input(0, expr->type));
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
