#pragma once

#include <span>
#include <string_view>

#include "io/arrow/codec.h"
#include "io/files/random_access.h"

namespace sluice::io::parquet {

// Throws unless the result fills `out` exactly.
void decompress(Codec codec, std::string_view bytes, std::span<char> out);

// The same, of `size` bytes in a file, which it reads a piece at a time. That spares each thread a
// copy of a large page. False, with nothing done, if the codec cannot do that.
[[nodiscard]] bool decompress_in_pieces(Codec codec, const RandomAccessFile& file, u64 offset,
                                        size_t size, std::span<char> out);

// The most that the codec can make of so many bytes. A size beyond it is damaged, and is refused
// before it takes memory.
[[nodiscard]] u64 most_decompressed(Codec codec, u64 bytes);

}  // namespace sluice::io::parquet
