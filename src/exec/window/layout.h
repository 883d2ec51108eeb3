#pragma once

#include "exec/chunk.h"
#include "exec/sort/sort.h"
#include "function/window.h"

namespace sluice::exec::window {

struct Places {
  u32 first = 0;
  u32 end = 0;

  [[nodiscard]] u32 size() const { return end - first; }
  bool operator==(const Places&) const = default;
};

// Rows of a partition that tie in the order are peers. Their groups are numbered through all the
// partitions, and known only if a function needs them.
struct Layout : Partitioned {
  [[nodiscard]] u32 size() const { return static_cast<u32>(rows.size()); }
  [[nodiscard]] u32 group_at(u32 place) const;
  [[nodiscard]] Places peers(u32 group) const {
    return {group_starts[group], group_starts[group + 1]};
  }
};

// The windows that sort their rows alike, by their places in a list.
struct SharedLayout {
  std::vector<size_t> windows;
  bool with_peers = false;
};
[[nodiscard]] std::vector<SharedLayout> shared_layouts(std::span<const logical::Windowed> windows);

// For min, max, arg_min and arg_max. The best row sorts first by these. `seconds` may be null.
[[nodiscard]] std::vector<SortColumn> merits_of(const AggregateCall& call, ColumnPtr values,
                                                ColumnPtr seconds);

Task<std::vector<SortColumn>> order_columns(const WindowCall& window, const Chunk& chunk,
                                            Workers& workers);
Task<Layout> lay_out(const WindowCall& window, bool with_peers, const Chunk& chunk,
                     Workers& workers);

// Some neighbouring places, which a thread works on while they are in its cache.
struct Block {
  static constexpr u32 kPlaces = u32{1} << 13;

  Block(const Layout& layout, size_t block_number);

  size_t number;
  Places places;
  // For each of the places. The second is empty unless the layout has peers.
  Buffer<Places> partitions;
  Buffer<u32> groups;
};

// An expression's values in the order of the places.
struct ByPlace {
  ColumnPtr column;
  ExprPtr constant;  // In its place.

  // No rows for a null expression.
  [[nodiscard]] Vector read(Places places) const;
};

// What a window function works on.
struct Sorted {
  const Layout& layout;
  const Chunk& chunk;
  Workers& workers;

  [[nodiscard]] size_t blocks() const { return ceil_div(layout.size(), Block::kPlaces); }
  [[nodiscard]] Task<ByPlace> by_place(ExprPtr expr, TextOrder order = TextOrder::Sorted) const;
  [[nodiscard]] Task<Vector> decoded(ByPlace values) const;

  // Each of these two takes the blocks in parallel. One thread gets `run` neighbouring blocks in
  // turn, from a multiple of that.
  using BlockBody = std::function<void(const Block&, unsigned thread)>;
  [[nodiscard]] Task<Done> for_blocks(BlockBody body, size_t run = 1) const;
  // The values for each block's places, as a column in the order of the rows. Its type may be a
  // wider one of the same scale.
  using BlockValues = std::function<Vector(const Block&, unsigned thread)>;
  [[nodiscard]] Task<ColumnPtr> to_column(Type made, Type type, BlockValues make,
                                          size_t run = 1) const;
};

}  // namespace sluice::exec::window
