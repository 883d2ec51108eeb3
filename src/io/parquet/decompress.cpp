// The two usual codecs need no Arrow library, which spares the command loading it.
#include "io/parquet/decompress.h"

#ifdef SLUICE_HAS_SNAPPY
#include <snappy-c.h>
#endif
#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif

#include "io/arrow/library.h"
#include "io/parquet/cursor.h"

namespace sluice::io::parquet {
namespace {

// The size of the result. One that failed has some other size than `out`.
size_t decompressed_size(Codec codec, std::string_view bytes, std::span<char> out) {
#ifdef SLUICE_HAS_SNAPPY
  if (codec == Codec::Snappy) {
    size_t size = out.size();
    return snappy_uncompress(bytes.data(), bytes.size(), out.data(), &size) == SNAPPY_OK ? size : 0;
  }
#endif
#ifdef SLUICE_HAS_ZSTD
  if (codec == Codec::Zstd) {
    return ZSTD_decompress(out.data(), out.size(), bytes.data(), bytes.size());
  }
#endif
  return arrow_library().decompress(codec, bytes, out);
}

}  // namespace

void decompress(Codec codec, std::string_view bytes, std::span<char> out) {
  if (!out.empty() && decompressed_size(codec, bytes, out) != out.size()) {
    fail_as_damaged("a page cannot be decompressed");
  }
}

}  // namespace sluice::io::parquet
