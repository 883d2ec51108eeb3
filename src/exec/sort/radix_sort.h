#pragma once

#include "base/buffer.h"
#include "base/workers.h"

namespace sluice::exec {

// Sorts `keys`, which are below 2^bits, and moves `rows` with them. Equal keys keep their order.
// Every pass divides the rows among threads by their place, so skew costs nothing.
template <typename Key>
Task<Done> radix_sort(Buffer<Key>& keys, Buffer<u32>& rows, int bits, Workers& workers);

}  // namespace sluice::exec
