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

i64 number_at(u32 place, Kind kind, const Layout& layout, const Vector& tiles) {
  const Places partition = layout.partition(place);
  switch (kind) {
    case Kind::RowNumber: return 1 + place - partition.first;
    case Kind::Rank: return 1 + layout.peers(place).first - partition.first;
    case Kind::DenseRank: return 1 + layout.group_at[place] - layout.groups(place).first;
    default:
      return tiles.valid(place)
                 ? tile_of(place - partition.first, partition.size(), tiles.values<i64>()[place])
                 : 0;
  }
}

double share_at(u32 place, Kind kind, const Layout& layout) {
  const Places partition = layout.partition(place);
  const Places peers = layout.peers(place);
  if (kind == Kind::CumeDist)
    return static_cast<double>(peers.end - partition.first) / partition.size();
  return static_cast<double>(peers.first - partition.first) / std::max(partition.size() - 1, 1U);
}

}  // namespace

Task<Vector> compute_ranks(const WindowCall& window, Sorted sorted) {
  const Vector tiles = co_await values_by_place(window.amount, sorted);
  Vector result(window.call.type, sorted.layout.size());
  if (!tiles.states().empty()) std::ranges::copy(tiles.states(), result.writable_states().begin());
  const bool is_share = window.call.type.is_real();
  const std::function<void(Places)> fill = [&](Places places) {
    for (u32 place = places.first; place < places.end; ++place) {
      if (is_share) {
        result.values<double>()[place] = share_at(place, window.kind, sorted.layout);
      } else {
        result.values<i64>()[place] = number_at(place, window.kind, sorted.layout, tiles);
      }
    }
  };
  co_await for_places(sorted.layout.size(), fill, sorted.workers);
  co_return result;
}

}  // namespace sluice::exec::window
