#pragma once

#include "exec/chunk.h"

namespace sluice::exec {

// A chunk without filters, for decoding. The expressions are rewritten to read the list.
[[nodiscard]] RowList list_rows(const Chunk& chunk, std::span<ExprPtr> exprs);

// The only column that a call reads, if it has a dictionary and the chunk has rows enough to
// evaluate the call for each entry. No entry may fail, as some are of no row.
[[nodiscard]] const ChunkColumn* only_dictionary(const Chunk& chunk, const ExprPtr& call);

}  // namespace sluice::exec
