// A codec comes from its own library if the build found that, and otherwise from Arrow's.
#include "io/parquet/decompress.h"

#ifdef SLUICE_HAS_SNAPPY
#include <snappy-c.h>
#include <snappy-sinksource.h>
#include <snappy.h>
#endif
#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif
#ifdef SLUICE_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef SLUICE_HAS_BROTLI
#include <brotli/decode.h>
#endif
#ifdef SLUICE_HAS_LZ4
#include <lz4.h>
#endif

#include <algorithm>
#include <memory>

#include "base/buffer.h"
#include "base/error.h"
#include "io/arrow/library.h"
#include "io/parquet/cursor.h"

namespace sluice::io::parquet {
namespace {

// Each of these gives the size of the result. One that failed has some other size than `out`.
// A page's sizes have 31 bits.

#ifdef SLUICE_HAS_ZLIB
// Some writers use zlib's header in place of gzip's, and some put several members in a page.
size_t inflate_page(std::string_view bytes, std::span<char> out) {
  constexpr int kEitherHeader = 32;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = static_cast<uInt>(out.size())};
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  while (inflate(&stream, Z_FINISH) == Z_STREAM_END) {
    if (stream.avail_in == 0) return out.size() - stream.avail_out;
    inflateReset(&stream);
  }
  return 0;
}
#endif

#ifdef SLUICE_HAS_LZ4
size_t unpack_lz4_block(std::string_view bytes, std::span<char> out) {
  const int size = LZ4_decompress_safe(bytes.data(), out.data(), static_cast<int>(bytes.size()),
                                       static_cast<int>(out.size()));
  return static_cast<size_t>(std::max(size, 0));
}

// Each block follows its two sizes, which have their highest bytes first.
size_t unpack_hadoop_blocks(std::string_view bytes, std::span<char> out) {
  const auto take_size = [&bytes] {
    size_t size = 0;
    for (const char byte : bytes.substr(0, sizeof(u32))) size = (size << 8) | static_cast<u8>(byte);
    bytes.remove_prefix(sizeof(u32));
    return size;
  };
  size_t done = 0;
  while (bytes.size() >= 2 * sizeof(u32)) {
    const size_t plain = take_size();
    const size_t packed = take_size();
    if (packed > bytes.size() || plain > out.size() - done ||
        unpack_lz4_block(bytes.substr(0, packed), out.subspan(done, plain)) != plain)
      return 0;
    bytes.remove_prefix(packed);
    done += plain;
  }
  return bytes.empty() ? done : 0;
}
#endif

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
#ifdef SLUICE_HAS_ZLIB
  if (codec == Codec::Gzip) return inflate_page(bytes, out);
#endif
#ifdef SLUICE_HAS_BROTLI
  if (codec == Codec::Brotli) {
    size_t size = out.size();
    const auto status =
        BrotliDecoderDecompress(bytes.size(), reinterpret_cast<const u8*>(bytes.data()), &size,
                                reinterpret_cast<u8*>(out.data()));
    return status == BROTLI_DECODER_RESULT_SUCCESS ? size : 0;
  }
#endif
#ifdef SLUICE_HAS_LZ4
  if (codec == Codec::HadoopLz4 && unpack_hadoop_blocks(bytes, out) == out.size())
    return out.size();
  // Old writers gave a bare block Hadoop's number too.
  if (codec == Codec::HadoopLz4 || codec == Codec::Lz4) return unpack_lz4_block(bytes, out);
#endif
  if (codec == Codec::Lzo || codec > Codec::Lz4) {
    fail(ErrorKind::Unsupported, "Parquet's compression {} is not supported",
         codec == Codec::Lzo ? "LZO" : std::to_string(static_cast<int>(codec)));
  }
  if (arrow_library().decompress == nullptr) {
    fail(
        ErrorKind::Unsupported,
        "this build lacks the library for its compression: Snappy, Zstandard, zlib, Brotli or LZ4");
  }
  return arrow_library().decompress(codec, bytes, out);
}

#ifdef SLUICE_HAS_SNAPPY
// Snappy may be built without exceptions, so a read that fails ends the input and is thrown later.
class FileSource final : public snappy::Source {
 public:
  FileSource(const RandomAccessFile& file, u64 offset, size_t size)
      : file_(file), next_(offset), end_(offset + size), scratch_(size_t{128} << 10) {}

  [[nodiscard]] size_t Available() const override {
    return piece_.size() + static_cast<size_t>(end_ - next_);
  }
  const char* Peek(size_t* size) override {
    if (piece_.empty() && next_ != end_) read_piece();
    *size = piece_.size();
    return piece_.data();
  }
  void Skip(size_t bytes) override { piece_ = piece_.subspan(bytes); }

  void throw_any_error() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void read_piece() try {
    const auto piece = std::span(scratch_).first(std::min(scratch_.size(), Available()));
    file_.read(next_, piece);
    next_ += piece.size();
    piece_ = piece;
  } catch (...) {
    error_ = std::current_exception();
    next_ = end_;
  }

  const RandomAccessFile& file_;
  u64 next_;
  u64 end_;
  Buffer<char> scratch_;
  std::span<char> piece_;
  std::exception_ptr error_;
};
#endif

}  // namespace

u64 most_decompressed(Codec codec, u64 bytes) {
  switch (codec) {
    case Codec::Snappy: return 22 * bytes;  // A copy of 64 bytes takes 3.
    case Codec::HadoopLz4:
    case Codec::Lz4: return 255 * bytes;
    case Codec::Gzip: return 1032 * bytes;
    case Codec::Zstd: return 32768 * bytes;  // A block of 128 KiB takes 4.
    default: return ~u64{0};
  }
}

void decompress(Codec codec, std::string_view bytes, std::span<char> out) {
  if (!out.empty() && decompressed_size(codec, bytes, out) != out.size()) {
    fail_as_damaged("a page cannot be decompressed");
  }
}

#ifdef SLUICE_HAS_SNAPPY
bool decompress_in_pieces(Codec codec, const RandomAccessFile& file, u64 offset, size_t size,
                          std::span<char> out) {
  if (codec != Codec::Snappy) return false;
  FileSource source(file, offset, size);
  // The library writes as many bytes as the input says that it holds.
  size_t at_hand = 0;
  const char* const start = source.Peek(&at_hand);
  size_t stated = 0;
  const bool is_sound = snappy::GetUncompressedLength(start, at_hand, &stated) &&
                        stated == out.size() && snappy::RawUncompress(&source, out.data());
  source.throw_any_error();
  if (!is_sound) fail_as_damaged("a page cannot be decompressed");
  return true;
}
#else
bool decompress_in_pieces(Codec /*codec*/, const RandomAccessFile& /*file*/, u64 /*offset*/,
                          size_t /*size*/, std::span<char> /*out*/) {
  return false;
}
#endif

}  // namespace sluice::io::parquet
