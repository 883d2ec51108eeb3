#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace sluice {

template <typename T>
struct UninitializedAllocator : std::allocator<T> {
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

}  // namespace sluice
