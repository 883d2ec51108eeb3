// Steps over whole arrays of a device's heap. Each queues its kernels, and only `read_word` waits.
#pragma once

#include "gpu/gpu.h"

namespace sluice::gpu {

// Some words of an array, from `first` on.
struct HeapPlace {
  HeapArray array;
  u32 first = 0;
};

// Word i becomes `value + step * i`.
Task<Done> fill(const HeapPlace& to, u32 count, u32 value, u32 step, Gpu& gpu);
Task<Done> copy(const HeapPlace& to, const HeapPlace& from, u32 count, Gpu& gpu);
Task<HeapArray> zeros(u64 words, Gpu& gpu);

// Each word becomes the sum of those before it, and one more word the sum of all. That one stops
// at 2^32 - 1, and the others then mean nothing.
Task<Done> prefix_sums(HeapArray words, u32 count, Gpu& gpu);

// A bitmap with ranks has two words for each 32 bits: those, and how many earlier bits are set.
// Its last word has how many are set in all.
[[nodiscard]] inline u64 ranked_words(u32 bits) { return (2 * ceil_div<u64>(bits, 32)) + 2; }
Task<Done> rank_bits(HeapArray bitmap, Gpu& gpu);
// For a kernel: how many bits before that one are set, given the word that holds it.
[[nodiscard]] std::string write_bit_rank(KernelWriter& out, const HeapArray& bitmap,
                                         const std::string& bit, const std::string& word);

Task<u32> read_word(HeapPlace place, Gpu& gpu);

}  // namespace sluice::gpu
