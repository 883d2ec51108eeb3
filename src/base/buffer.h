#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "base/recycler.h"

namespace sluice {

// Its large blocks are recycled, and count against the memory limit.
template <typename T>
struct CountedAllocator : std::allocator<T> {
  template <typename U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard fixes the name.
    using other = CountedAllocator<U>;
  };
  CountedAllocator() = default;
  template <typename U>
  CountedAllocator(const CountedAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] T* allocate(std::size_t count) {
    if (count * sizeof(T) < recycler::kLeastBytes) return std::allocator<T>::allocate(count);
    return static_cast<T*>(recycler::take(count * sizeof(T)));
  }
  void deallocate(T* items, std::size_t count) noexcept {
    if (count * sizeof(T) < recycler::kLeastBytes)
      return std::allocator<T>::deallocate(items, count);
    recycler::give_back(static_cast<void*>(items), count * sizeof(T));
  }
};

template <typename T>
struct UninitializedAllocator : CountedAllocator<T> {
  template <typename U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard fixes the name.
    using other = UninitializedAllocator<U>;
  };

  template <typename U>
  void construct(U* place) noexcept {
    ::new (static_cast<void*>(place)) U;
  }
  template <typename U, typename... Args>
  void construct(U* place, Args&&... args) {
    std::construct_at(place, std::forward<Args>(args)...);
  }
};

// A vector whose `resize` leaves numbers unwritten, for arrays that are about to be filled.
template <typename T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;
// A plain vector, for other arrays that grow with the rows.
template <typename T>
using CountedVector = std::vector<T, CountedAllocator<T>>;

}  // namespace sluice
