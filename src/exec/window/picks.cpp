#include <algorithm>

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/window/functions.h"
#include "storage/encode/encode.h"

namespace sluice::exec::window {
namespace {

using Kind = WindowCall::Kind;

// The places that count: those with a value, or all of them.
class Counted {
 public:
  // `values` may be null, for all.
  static Task<Counted> of(ColumnPtr values, Sorted sorted) {
    Counted counted;
    if (!values || values->nulls() == 0) co_return counted;
    const ColumnPtr by_place = co_await gather(*values, sorted.layout.rows, false, sorted.workers);
    const auto has_value = [&codes = by_place->codes(),
                            null = values->encoding().null_code](size_t place) {
      return codes.visit([=](const auto* all) { return all[place] != null; });
    };
    counted.places_ = co_await places_where(sorted.layout.size(), has_value, sorted.workers);
    counted.before_.resize(size_t{sorted.layout.size()} + 1);
    const Stretches::Body count = [&](size_t first, size_t size) {
      const Buffer<u32>& places = counted.places_;
      auto next = static_cast<u32>(std::ranges::lower_bound(places, first) - places.begin());
      for (size_t place = first; place < first + size; ++place) {
        counted.before_[place] = next;
        next += next < places.size() && places[next] == place ? 1 : 0;
      }
    };
    co_await Stretches(counted.before_.size()).run(count, sorted.workers);
    co_return counted;
  }

  [[nodiscard]] u32 count(Places within) const { return before(within.end) - before(within.first); }

  // From 1. It gives `kNoRow` if there are too few.
  [[nodiscard]] u32 nth(Places within, u64 number, bool from_end) const {
    if (number == 0 || number > count(within)) return kNoRow;
    const auto steps = static_cast<u32>(number);
    const u32 rank = from_end ? before(within.end) - steps : before(within.first) + steps - 1;
    return before_.empty() ? rank : places_[rank];
  }

  [[nodiscard]] u32 nth_of_pieces(Pieces pieces, u64 number, bool from_end) const {
    if (from_end) std::ranges::reverse(pieces);
    for (const Places piece : pieces) {
      if (number <= count(piece)) return nth(piece, number, from_end);
      number -= count(piece);
    }
    return kNoRow;
  }

 private:
  [[nodiscard]] u32 before(u32 place) const { return before_.empty() ? place : before_[place]; }

  Buffer<u32> before_;
  Buffer<u32> places_;
};

u32 shifted(u32 place, i64 amount, Kind kind, Places partition, const Counted& counted) {
  if (amount == 0) return place;
  const auto steps = static_cast<u64>(magnitude(i128{amount}));
  return (amount > 0) == (kind == Kind::Lag)
             ? counted.nth({partition.first, place}, steps, true)
             : counted.nth({place + 1, partition.end}, steps, false);
}

}  // namespace

Task<ChunkColumn> picked_from(ColumnPtr values, Picker pick, Sorted sorted) {
  const std::span<const u32> rows = sorted.layout.rows;
  const auto picked = std::make_shared<Buffer<u32>>(rows.size());
  const Sorted::BlockBody fill = [&](const Block& block, unsigned) {
    Buffer<u32> picks(block.places.size());
    pick(block, picks);
    for (u32& own : picks) own = own < rows.size() ? rows[own] : own;
    scatter_items<u32>(picks, rows.subspan(block.places.first, picks.size()), picked->data());
  };
  co_await sorted.for_blocks(fill);
  co_return ChunkColumn{.column = std::move(values), .rows = picked, .pads = true};
}

Task<ChunkColumn> count_in_frames(const WindowCall& window, Sorted sorted) {
  ColumnPtr values;
  if (window.call.argument)
    values = co_await compute(sorted.chunk, window.call.argument, sorted.workers, TextOrder::Any);
  const Counted counted = co_await Counted::of(std::move(values), sorted);
  const Frames frames = co_await Frames::of(window, sorted);
  const Sorted::BlockValues count = [&](const Block& block, unsigned) {
    Vector counts(TypeId::BigInt, block.places.size());
    const auto out = counts.values<i64>().begin();
    if (frames.excludes()) {
      std::ranges::transform(frames.pieces_in(block), out, [&](const Pieces& own) {
        return counted.count(own[0]) + counted.count(own[1]) + counted.count(own[2]);
      });
    } else {
      std::ranges::transform(frames.in(block), out,
                             [&](Places frame) { return counted.count(frame); });
    }
    return counts;
  };
  ColumnPtr column = co_await sorted.to_column(TypeId::BigInt, TypeId::BigInt, count);
  co_return ChunkColumn{.column = std::move(column)};
}

// Any fallbacks follow the values in one column: a constant once, or else each row's.
Task<ChunkColumn> pick_by_position(const WindowCall& window, Sorted sorted) {
  ColumnPtr values = co_await compute(sorted.chunk, window.call.argument, sorted.workers);
  const ColumnPtr skipped = window.ignores_nulls ? values : nullptr;
  const Counted counted = co_await Counted::of(skipped, sorted);
  const ByPlace amounts = co_await sorted.by_place(window.amount);
  std::optional<Frames> frames;
  if (window.kind >= Kind::Nth) frames = co_await Frames::of(window, sorted);
  const bool has_one_fallback = window.fallback && window.fallback->op == Op::Constant;
  if (window.fallback) {
    std::array<ColumnPtr, 2> both{values};
    if (has_one_fallback) both[1] = encode_column(*window.fallback->values, sorted.workers);
    if (!both[1]) both[1] = co_await compute(sorted.chunk, window.fallback, sorted.workers);
    values = concatenate(both, sorted.workers);
  }
  const auto fallback_at = [&](u32 place) {
    if (!window.fallback) return kNoRow;
    return sorted.layout.size() + (has_one_fallback ? 0 : sorted.layout.rows[place]);
  };
  const Picker pick = [&](const Block& block, std::span<u32> picks) {
    const Vector own = amounts.read(block.places);
    const std::span<const i64> amount = own.values<i64>();
    const Buffer<Places> within = frames ? frames->in(block) : Buffer<Places>();
    const Buffer<Pieces> pieces =
        frames && frames->excludes() ? frames->pieces_in(block) : Buffer<Pieces>();
    for (u32 index = 0, place = block.places.first; index < picks.size(); ++index, ++place) {
      u32& found = picks[index] = kNoRow;
      if (!own.valid(index)) continue;
      if (frames) {
        const auto number = static_cast<u64>(amount[index]);
        found = pieces.empty()
                    ? counted.nth(within[index], number, window.kind == Kind::Last)
                    : counted.nth_of_pieces(pieces[index], number, window.kind == Kind::Last);
        continue;
      }
      found = shifted(place, amount[index], window.kind, block.partitions[index], counted);
      if (found == kNoRow) found = fallback_at(place);
    }
  };
  co_return co_await picked_from(std::move(values), pick, sorted);
}

}  // namespace sluice::exec::window
