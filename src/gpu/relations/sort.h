#pragma once

#include "gpu/gpu.h"

namespace sluice::gpu {

// A key of over 32 bits has two words, the low one first.
struct SortItems {
  HeapArray keys;
  HeapArray values;  // Null stands for 0, 1, 2 and so on.
  u32 count = 0;
  int bits = 0;  // Of a key, up to 64. Any higher ones must be zero.
};

// A stable radix sort. It may overwrite the arrays that it is given, and returns both. Keys
// that are already in order are only copied.
Task<SortItems> sort_items(SortItems items, Gpu& gpu);

}  // namespace sluice::gpu
