// Parallel loops over the places of an array.
#pragma once

#include <span>

#include "base/buffer.h"
#include "base/workers.h"

namespace sluice {

// So many places, cut into the stretches that threads take one at a time.
class Stretches {
 public:
  using Body = std::function<void(size_t first, size_t count)>;
  static constexpr size_t kUsual = size_t{1} << 14;

  explicit Stretches(size_t places, size_t size = kUsual) : places_(places), size_(size) {}

  [[nodiscard]] size_t count() const { return ceil_div(places_, size_); }
  [[nodiscard]] size_t index_of(size_t place) const { return place / size_; }

  // The body must outlive the task.
  [[nodiscard]] Task<Done> run(const Body& body, Workers& workers) const {
    return workers.run(count(), [places = places_, size = size_, &body](size_t index, unsigned) {
      body(index * size, std::min(size, places - (index * size)));
    });
  }

 private:
  size_t places_;
  size_t size_;
};

Task<Buffer<u32>> concatenate(std::span<const std::span<const u32>> parts, Workers& workers);
Task<Buffer<u32>> concatenate(std::span<Buffer<u32>> parts, Workers& workers);

// Writes which of some places are wanted, ascending, and returns how many. It has room for all.
using PlacePicker = std::function<size_t(size_t first, size_t count, u32* out)>;
Task<Buffer<u32>> pick_places(size_t places, PlacePicker pick, Workers& workers);

// The places for which `keep(place)` holds, ascending.
template <typename Keep>
Task<Buffer<u32>> places_where(size_t places, Keep keep, Workers& workers) {
  const auto pick = [keep](size_t first, size_t count, u32* out) {
    const Keep own = keep;
    size_t kept = 0;
    for (size_t place = first; place < first + count; ++place) {
      out[kept] = static_cast<u32>(place);
      kept += own(place) ? 1 : 0;
    }
    return kept;
  };
  return pick_places(places, pick, workers);
}

// Item i is `values[places[i]]`, and all ones where that place is all ones.
Task<Buffer<u32>> items_at(std::span<const u32> values, std::span<const u32> places,
                           Workers& workers);

// `first`, `first + 1` and so on.
Task<Buffer<u32>> places_from(u32 first, size_t count, Workers& workers);
Task<Buffer<u32>> filled(size_t count, u32 value, Workers& workers);

// For memory that other threads may write at the same time.
template <typename T>
T load_relaxed(const T& place) {
  return __atomic_load_n(&place, __ATOMIC_RELAXED);
}
template <typename T>
void store_relaxed(T& place, T value) {
  __atomic_store_n(&place, value, __ATOMIC_RELAXED);
}
template <typename T>
void lower_relaxed(T& place, T value) {
  T seen = load_relaxed(place);
  while (value < seen && !__atomic_compare_exchange_n(&place, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

}  // namespace sluice
