#pragma once

#include "base/integers.h"

namespace sluice::io {

// As Parquet numbers them.
enum class Codec : u8 { None, Snappy, Gzip, Lzo, Brotli, HadoopLz4, Zstd, Lz4 };

}  // namespace sluice::io
