#include "exec/window/frames.h"

#include <algorithm>
#include <ranges>

namespace sluice::exec::window {

Task<Frames> Frames::of(const WindowCall& window, Sorted sorted) {
  Frames frames(window, sorted.layout);
  for (const FrameEdge* const given : std::array{&window.start, &window.end}) {
    Edge& edge = frames.edges_[given == &window.end ? 1 : 0];
    edge.steps = given->steps;
    if (!given->bound) continue;
    edge.bounds = co_await sorted.by_place(given->bound);
    if (same_expr(given->key, window.start.key)) edge.keys = frames.edges_[0].keys;
    if (edge.keys) continue;
    const ByPlace keys = co_await sorted.by_place(given->key);
    edge.keys = std::make_shared<Vector>(co_await sorted.decoded(keys));
  }
  co_return frames;
}

// The edge is seldom far from the last place's, so the search widens from there.
template <typename T>
u32 Frames::search(std::span<const T> values, const Vector& keys, const T& bound, bool is_end,
                   Places partition, u32 near) const {
  const SortKey& order = window_->order.front();
  const auto comes_before = [&](u32 other) {
    if (!keys.valid(other)) return order.nulls_first;
    const bool is_less = sql_less(values[other], bound);
    return is_less || sql_less(bound, values[other]) ? is_less != order.descending : is_end;
  };
  Places left = partition;
  if (near > partition.first && near <= partition.end && comes_before(near - 1)) left.first = near;
  for (u32 step = 1; step < left.size(); step *= 2) {
    if (!comes_before(left.first + step - 1)) {
      left.end = left.first + step - 1;
      break;
    }
    left.first += step;
  }
  const auto places = std::views::iota(left.first, left.end);
  return left.first +
         static_cast<u32>(std::ranges::partition_point(places, comes_before) - places.begin());
}

template <bool kIsEnd>
void Frames::find(const Block& block, Places* frames) const {
  constexpr u32 Places::* kSide = kIsEnd ? &Places::end : &Places::first;
  const Edge& edge = edges_[kIsEnd ? 1 : 0];
  const auto fill = [&](auto place_for) {
    for (u32 index = 0; index < block.places.size(); ++index)
      frames[index].*kSide = place_for(index, block.partitions[index]);
  };
  const auto within = [](i64 place, Places partition) {
    return static_cast<u32>(std::clamp<i64>(place, partition.first, partition.end));
  };
  const i64 steps = edge.steps.value_or(0) + (kIsEnd ? 1 : 0);
  if (edge.steps && window_->steps_by_rows) {
    fill([&](u32 index, Places own) { return within(block.places.first + steps + index, own); });
  } else if (edge.steps) {
    fill([&, starts = std::span(layout_->group_starts)](u32 index, Places own) {
      const i64 group = std::clamp<i64>(block.groups[index] + steps, 0, std::ssize(starts) - 1);
      return within(starts[static_cast<size_t>(group)], own);
    });
  } else if (!edge.keys) {
    fill([](u32, Places own) { return own.*kSide; });
  } else {
    const Vector bounds = edge.bounds.read(block.places);
    with_storage(bounds.type().storage(), [&]<typename T>(T) {
      const std::span<const T> keys = edge.keys->values<T>();
      u32 last = 0;
      fill([&, all = bounds.values<T>()](u32 index, Places own) {
        if (!bounds.valid(index)) return layout_->peers(block.groups[index]).*kSide;
        return last = search(keys, *edge.keys, all[index], kIsEnd, own, last);
      });
    });
  }
}

Buffer<Places> Frames::in(const Block& block) const {
  Buffer<Places> frames(block.places.size());
  find<false>(block, frames.data());
  find<true>(block, frames.data());
  for (Places& frame : frames) frame.end = std::max(frame.first, frame.end);
  return frames;
}

Buffer<Pieces> Frames::pieces_in(const Block& block) const {
  Buffer<Pieces> all;
  all.reserve(block.places.size());
  for (u32 place = block.places.first; const Places frame : in(block)) {
    const auto within = [&](Places own) {
      return Places{std::clamp(own.first, frame.first, frame.end),
                    std::clamp(own.end, frame.first, frame.end)};
    };
    const Places row{place, place + 1};
    const Places hole = within(
        window_->exclusion == Exclusion::Row ? row : layout_->peers(block.groups[all.size()]));
    all.push_back({{{frame.first, hole.first},
                    window_->exclusion == Exclusion::Ties ? within(row) : Places(),
                    {hole.end, frame.end}}});
    ++place;
  }
  return all;
}

}  // namespace sluice::exec::window
