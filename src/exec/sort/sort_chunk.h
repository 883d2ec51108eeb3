#pragma once

#include "exec/chunk.h"

namespace sluice::exec {

// The first `wanted` rows of a chunk without filters, in this order. Ties go to the earlier row.
Task<Buffer<u32>> sort_chunk(const Chunk& chunk, std::span<const SortKey> keys, u64 wanted,
                             Workers& workers);

}  // namespace sluice::exec
