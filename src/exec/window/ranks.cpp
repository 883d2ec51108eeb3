#include "base/error.h"
#include "exec/window/functions.h"

namespace sluice::exec::window {
namespace {

using Kind = WindowCall::Kind;

// The first tiles take a row more each, until the rest divide evenly.
i64 tile_of(i64 row, i64 rows, i64 tiles) {
  if (tiles < 1) fail(ErrorKind::Data, "ntile takes a positive number of tiles, not {}", tiles);
  const i64 size = rows / tiles;
  const i64 in_larger = (rows % tiles) * (size + 1);
  return 1 + (row < in_larger ? row / (size + 1) : (rows % tiles) + ((row - in_larger) / size));
}

// Writes `number(index, place, partition)` for each place of the block.
template <typename Number>
Vector numbers_of(Type type, const Block& block, Number number) {
  Vector result(type, block.places.size());
  const auto out = result.values<decltype(number(0, 0, Places()))>();
  for (u32 index = 0; index < out.size(); ++index)
    out[index] = number(index, block.places.first + index, block.partitions[index]);
  return result;
}

Vector tiles_of(const Block& block, const Vector& tiles) {
  Vector result = numbers_of(TypeId::BigInt, block, [&](u32 index, u32 place, Places own) {
    return tiles.valid(index) ? tile_of(place - own.first, own.size(), tiles.values<i64>()[index])
                              : 0;
  });
  if (!tiles.states().empty()) std::ranges::copy(tiles.states(), result.writable_states().begin());
  return result;
}

Vector ranks_of(Kind kind, const Block& block, const Layout& layout) {
  const auto peers = [&](u32 index) { return layout.peers(block.groups[index]); };
  switch (kind) {
    case Kind::RowNumber:
      return numbers_of(TypeId::BigInt, block,
                        [](u32, u32 place, Places own) { return i64{1 + place - own.first}; });
    case Kind::Rank:
      return numbers_of(TypeId::BigInt, block, [&](u32 index, u32, Places own) {
        return i64{1 + peers(index).first - own.first};
      });
    case Kind::DenseRank: {
      u32 first_group = layout.group_at(block.partitions[0].first);
      return numbers_of(TypeId::BigInt, block, [&](u32 index, u32 place, Places own) {
        first_group = place == own.first ? block.groups[index] : first_group;
        return i64{1 + block.groups[index] - first_group};
      });
    }
    case Kind::CumeDist:
      return numbers_of(TypeId::Double, block, [&](u32 index, u32, Places own) {
        return static_cast<double>(peers(index).end - own.first) / own.size();
      });
    default:
      return numbers_of(TypeId::Double, block, [&](u32 index, u32, Places own) {
        return static_cast<double>(peers(index).first - own.first) / std::max(own.size() - 1, 1U);
      });
  }
}

}  // namespace

Task<ChunkColumn> compute_ranks(const WindowCall& window, Sorted sorted) {
  const ByPlace tiles = co_await sorted.by_place(window.amount);
  const Sorted::BlockValues rank = [&](const Block& block, unsigned) {
    return window.kind == Kind::Ntile ? tiles_of(block, tiles.read(block.places))
                                      : ranks_of(window.kind, block, sorted.layout);
  };
  ColumnPtr column = co_await sorted.to_column(window.call.type, window.call.type, rank);
  co_return ChunkColumn{.column = std::move(column)};
}

}  // namespace sluice::exec::window
