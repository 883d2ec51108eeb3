#include <arrow/util/compression.h>

#include "io/arrow/library/functions.h"

namespace sluice::io::library {
arrow::Compression::type compression_of(Codec codec) {
  switch (codec) {
    case Codec::None: return arrow::Compression::UNCOMPRESSED;
    case Codec::Snappy: return arrow::Compression::SNAPPY;
    case Codec::Gzip: return arrow::Compression::GZIP;
    case Codec::Brotli: return arrow::Compression::BROTLI;
    case Codec::HadoopLz4: return arrow::Compression::LZ4_HADOOP;
    case Codec::Zstd: return arrow::Compression::ZSTD;
    default: return arrow::Compression::LZ4;
  }
}

size_t decompress(Codec codec, std::string_view bytes, std::span<char> out) {
  const auto coder = checked(arrow::util::Codec::Create(compression_of(codec)));
  return static_cast<size_t>(checked(
      coder->Decompress(static_cast<i64>(bytes.size()), reinterpret_cast<const u8*>(bytes.data()),
                        static_cast<i64>(out.size()), reinterpret_cast<u8*>(out.data()))));
}

}  // namespace sluice::io::library
