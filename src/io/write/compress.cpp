#include "io/write/compress.h"

#ifdef SLUICE_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif

#include <memory>
#include <ostream>
#include <string>

#include "base/error.h"

namespace sluice::io {
namespace {

std::string compressed(Codec codec, [[maybe_unused]] std::string_view plain) {
#ifdef SLUICE_HAS_ZLIB
  if (codec == Codec::Gzip) {
    constexpr int kWindowWithGzipHeader = 16 + MAX_WBITS;
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
    std::string packed(deflateBound(&stream, plain.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(plain.data());
    stream.avail_in = static_cast<uInt>(plain.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::bad_alloc();
    packed.resize(stream.total_out);
    return packed;
  }
#endif
#ifdef SLUICE_HAS_ZSTD
  if (codec == Codec::Zstd) {
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(),
                                      ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    packed.resize(size);
    return packed;
  }
#endif
  fail(ErrorKind::Unsupported, "this build cannot write {}",
       codec == Codec::Gzip ? "gzip" : "Zstandard");
}

// Each block is a stream of its own, and both formats let streams follow one another.
class Compressor final : public std::streambuf {
 public:
  Compressor(Codec codec, std::ostream& out) : codec_(codec), out_(out) {}

  void write_block() {
    out_ << compressed(codec_, block_);
    block_.clear();
  }

 private:
  static constexpr size_t kBlockBytes = size_t{1} << 22;

  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    for (std::string_view rest(bytes, static_cast<size_t>(count)); !rest.empty() && out_;) {
      if (block_.size() == kBlockBytes) write_block();
      const std::string_view piece = rest.substr(0, kBlockBytes - block_.size());
      block_ += piece;
      rest.remove_prefix(piece.size());
    }
    return count;
  }

  int_type overflow(int_type byte) override {
    const char own = traits_type::to_char_type(byte);
    xsputn(&own, 1);
    return byte;
  }

  Codec codec_;
  std::ostream& out_;
  std::string block_;
};

}  // namespace

void write_compressed(Codec codec, std::ostream& out,
                      const std::function<void(std::ostream&)>& write) {
  Compressor compressor(codec, out);
  std::ostream plain(&compressor);
  plain.exceptions(std::ios::badbit);
  write(plain);
  compressor.write_block();
}

}  // namespace sluice::io
