#pragma once

#include "io/parquet/leaves.h"
#include "io/part.h"

namespace sluice::io::parquet {

// As much of a chunk's statistics as can be trusted.
[[nodiscard]] Bounds bounds_of(const Footer& footer, const RowGroup& group, const Leaf& leaf);

}  // namespace sluice::io::parquet
