#include "gpu/heap.h"

namespace sluice::gpu {

u64 Heap::place_for(u64 words) const {
  constexpr u64 kLineWords = 32;
  u64 place = 0;
  for (const auto [first, size] : *taken_) {
    if (place + words <= first) break;
    place = ceil_div(u64{first} + size, kLineWords) * kLineWords;
  }
  return place;
}

HeapArray Heap::take(u32 first, u32 words) {
  taken_->emplace(first, words);
  return {new HeapBlock{first, words}, [taken = taken_](const HeapBlock* block) {
            taken->erase(block->first);
            delete block;
          }};
}

u64 Heap::end() const {
  return taken_->empty() ? 0 : u64{taken_->rbegin()->first} + taken_->rbegin()->second;
}

}  // namespace sluice::gpu
