#pragma once

#include <span>
#include <string_view>

#include "io/arrow/codec.h"

namespace sluice::io::parquet {

// Throws unless the result fills `out` exactly.
void decompress(Codec codec, std::string_view bytes, std::span<char> out);

}  // namespace sluice::io::parquet
