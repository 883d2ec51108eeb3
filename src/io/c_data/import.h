#pragma once

#include <functional>
#include <vector>

#include "io/c_data/owned.h"
#include "storage/table.h"

namespace sluice::io {

// Big enough to outweigh a piece's own encoding, small enough to be decoded within a core's cache.
inline constexpr size_t kPieceRows = size_t{1} << 17;

// Gives the next record batch, or a released one at the end. Called on the importing thread.
using NextBatch = std::function<Owned<ArrowArray>()>;

// Encodes every batch on the workers. A column of an unsupported type stays null.
[[nodiscard]] std::vector<Segment> import_batches(const ArrowSchema& schema, const NextBatch& next,
                                                  Workers& workers);

}  // namespace sluice::io
