// The two usual codecs need no Arrow library, which spares the command loading it.
#include "io/parquet/decompress.h"

#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif

#include "io/arrow/library.h"
#include "io/parquet/cursor.h"
#include "io/parquet/snappy.h"

namespace sluice::io::parquet {
namespace {

// The size of the result. One that failed has some other size than `out`.
size_t decompressed_size(Codec codec, std::string_view bytes, std::span<char> out) {
  if (codec == Codec::Snappy) return decompress_snappy(bytes, out) ? out.size() : 0;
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
