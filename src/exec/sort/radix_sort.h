#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/workers.h"

namespace sluice::exec {

// Turns each stretch's count for each bucket into its first place. Returns the buckets' own.
std::vector<u32> to_places(std::span<u32> counts, size_t buckets);

// Sorts `keys`, which are below 2^bits, and moves `rows` with them. Equal keys keep their order.
// Every pass divides the rows among threads by their place, so skew costs nothing.
template <typename Key>
Task<Done> radix_sort(Buffer<Key>& keys, Buffer<u32>& rows, int bits, Workers& workers);

}  // namespace sluice::exec
