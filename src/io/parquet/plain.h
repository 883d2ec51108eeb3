#pragma once

#include "io/parquet/leaves.h"
#include "types/vector.h"

namespace sluice::io::parquet {

// The next values in the PLAIN encoding, but with a byte for each boolean. Text views the bytes.
// Throws for a value that its type cannot hold.
[[nodiscard]] Vector read_plain(const Leaf& leaf, Cursor& cursor, size_t count);

}  // namespace sluice::io::parquet
