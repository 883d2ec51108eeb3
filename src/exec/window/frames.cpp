#include <algorithm>
#include <ranges>

#include "exec/window/functions.h"

namespace sluice::exec::window {
namespace {

// Finds the first place in each frame, or the first after it.
struct EdgeFinder {
  const WindowCall& window;
  const Layout& layout;
  bool is_end;
  std::optional<i64> steps;
  Vector bounds;
  Vector keys;

  [[nodiscard]] u32 find(u32 place) const {
    if (steps && window.steps_by_rows) return stepped(place, layout.partition(place));
    if (steps) return layout.group_starts[stepped(layout.group_at[place], layout.groups(place))];
    if (bounds.size() == 0) return edge_of(layout.partition(place));
    if (!bounds.valid(place)) return edge_of(layout.peers(place));
    return with_storage(keys.type().storage(), [&]<typename T>(T) { return search<T>(place); });
  }

  [[nodiscard]] u32 edge_of(Places places) const { return is_end ? places.end : places.first; }

  [[nodiscard]] u32 stepped(u32 from, Places within) const {
    const i64 to = i64{from} + steps.value_or(0) + (is_end ? 1 : 0);
    return static_cast<u32>(std::clamp<i64>(to, within.first, within.end));
  }

  template <typename T>
  [[nodiscard]] u32 search(u32 place) const {
    const SortKey& order = window.order.front();
    const T& bound = bounds.values<T>()[place];
    const auto values = keys.values<T>();
    const auto comes_before = [&](u32 other) {
      if (!keys.valid(other)) return order.nulls_first;
      const bool is_less = sql_less(values[other], bound);
      return is_less || sql_less(bound, values[other]) ? is_less != order.descending : is_end;
    };
    const Places partition = layout.partition(place);
    const auto places = std::views::iota(partition.first, partition.end);
    return partition.first +
           static_cast<u32>(std::ranges::partition_point(places, comes_before) - places.begin());
  }
};

Task<EdgeFinder> finder_of(const WindowCall& window, bool is_end, Sorted sorted) {
  const FrameEdge& edge = is_end ? window.end : window.start;
  EdgeFinder finder{window, sorted.layout, is_end, edge.steps};
  finder.bounds = co_await values_by_place(edge.bound, sorted);
  finder.keys = co_await values_by_place(edge.key, sorted);
  co_return finder;
}

}  // namespace

Task<Buffer<Places>> find_frames(const WindowCall& window, Sorted sorted) {
  const EdgeFinder start = co_await finder_of(window, false, sorted);
  const EdgeFinder end = co_await finder_of(window, true, sorted);
  Buffer<Places> frames(sorted.layout.size());
  const std::function<void(Places)> find = [&](Places places) {
    for (u32 place = places.first; place < places.end; ++place) {
      const u32 first = start.find(place);
      frames[place] = {first, std::max(first, end.find(place))};
    }
  };
  co_await for_places(sorted.layout.size(), find, sorted.workers);
  co_return frames;
}

}  // namespace sluice::exec::window
