#pragma once

#include <map>
#include <memory>

#include "base/integers.h"

namespace sluice::gpu {

// Words of `Scratch::Heap`. They start undefined.
struct HeapBlock {
  u32 first;
  u32 words;
};
// Launches run in order, so an array may be dropped while those that use it are still queued.
using HeapArray = std::shared_ptr<const HeapBlock>;

// Finds room in the one buffer that holds all that a plan keeps on a device. A kernel then reads
// any number of arrays through one binding, and a query allocates no device memory.
class Heap {
 public:
  // Where the next array of this size would start.
  [[nodiscard]] u64 place_for(u64 words) const;
  [[nodiscard]] HeapArray take(u32 first, u32 words);
  // Past the last array.
  [[nodiscard]] u64 end() const;

 private:
  // Sizes, by start. An array may outlive a device that fails.
  std::shared_ptr<std::map<u32, u32>> taken_ = std::make_shared<std::map<u32, u32>>();
};

}  // namespace sluice::gpu
