#include "base/stretches.h"

#include <algorithm>
#include <numeric>

namespace sluice {

Task<Buffer<u32>> concatenate(std::span<const std::span<const u32>> parts, Workers& workers) {
  std::vector<size_t> starts{0};
  for (const std::span<const u32> part : parts) starts.push_back(starts.back() + part.size());
  Buffer<u32> all(starts.back());
  const Stretches::Body copy = [&](size_t first, size_t count) {
    auto part = static_cast<size_t>(std::ranges::upper_bound(starts, first) - starts.begin()) - 1;
    for (size_t at = first; at < first + count; at = starts[++part]) {
      const size_t size = std::min(first + count, starts[part + 1]) - at;
      std::ranges::copy(parts[part].subspan(at - starts[part], size), all.data() + at);
    }
  };
  co_await Stretches(all.size(), 4 * Stretches::kUsual).run(copy, workers);
  co_return all;
}

Task<Buffer<u32>> concatenate(std::span<Buffer<u32>> parts, Workers& workers) {
  if (parts.size() == 1) co_return std::move(parts.front());
  const std::vector<std::span<const u32>> views(parts.begin(), parts.end());
  co_return co_await concatenate(views, workers);
}

Task<Buffer<u32>> pick_places(size_t places, PlacePicker pick, Workers& workers) {
  const Stretches stretches(places);
  std::vector<Buffer<u32>> parts(stretches.count());
  const Stretches::Body body = [&](size_t first, size_t count) {
    Buffer<u32> own(count);
    own.resize(pick(first, count, own.data()));
    if (own.size() < count / 2) own.shrink_to_fit();
    parts[stretches.index_of(first)] = std::move(own);
  };
  co_await stretches.run(body, workers);
  co_return co_await concatenate(parts, workers);
}

Task<Buffer<u32>> items_at(std::span<const u32> values, std::span<const u32> places,
                           Workers& workers) {
  Buffer<u32> items(places.size());
  const Stretches::Body copy = [&](size_t first, size_t count) {
    std::ranges::transform(places.subspan(first, count), &items[first], [values](u32 place) {
      return place == ~u32{0} ? place : values[place];
    });
  };
  co_await Stretches(places.size()).run(copy, workers);
  co_return items;
}

Task<Buffer<u32>> places_from(u32 first, size_t count, Workers& workers) {
  Buffer<u32> places(count);
  const Stretches::Body number = [&](size_t start, size_t own) {
    std::iota(&places[start], &places[start] + own, first + static_cast<u32>(start));
  };
  co_await Stretches(count, 4 * Stretches::kUsual).run(number, workers);
  co_return places;
}

Task<Buffer<u32>> filled(size_t count, u32 value, Workers& workers) {
  Buffer<u32> items(count);
  const Stretches::Body fill = [&](size_t first, size_t own) {
    std::fill_n(&items[first], own, value);
  };
  co_await Stretches(count, 4 * Stretches::kUsual).run(fill, workers);
  co_return items;
}

}  // namespace sluice
