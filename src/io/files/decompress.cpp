#include "io/files/decompress.h"

#ifdef SLUICE_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif

#include <span>

#include "base/buffer.h"
#include "base/error.h"

namespace sluice::io {
namespace {

constexpr std::string_view kGzipMark = "\x1f\x8b";

// A file may be several streams, one after another. `step(packed, space)` advances both, and
// returns whether a stream has just ended.
template <typename Step>
Bytes unpack(std::string_view packed, std::string_view codec, const Workers& workers, Step step) {
  constexpr size_t kStepBytes = size_t{1} << 20;
  const auto out = std::make_shared<Buffer<char>>();
  for (bool has_ended = false; !has_ended || !packed.empty();) {
    workers.throw_if_cancelled();
    const size_t done = out->size();
    if (out->capacity() < done + kStepBytes) out->reserve((done * 3 / 2) + kStepBytes);
    out->resize(done + kStepBytes);
    std::span<char> space(out->data() + done, kStepBytes);
    const size_t offered = packed.size();
    has_ended = step(packed, space);
    out->resize(out->size() - space.size());
    if (!has_ended && packed.size() == offered && out->size() == done)
      fail(ErrorKind::File, "its {} data ends too soon", codec);
  }
  if (out->size() < kStepBytes) out->shrink_to_fit();
  return {{out->data(), out->size()}, out};
}

Bytes unpack_gzip([[maybe_unused]] std::string_view bytes,
                  [[maybe_unused]] const Workers& workers) {
#ifdef SLUICE_HAS_ZLIB
  constexpr int kGzipOnly = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  return unpack(bytes, "gzip", workers, [&](std::string_view& packed, std::span<char>& space) {
    const auto offered = static_cast<uInt>(std::min(packed.size(), space.size()));
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(space.data());
    stream.avail_out = static_cast<uInt>(space.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      fail(ErrorKind::File, "its gzip data is damaged: {}", stream.msg ? stream.msg : "no memory");
    packed.remove_prefix(offered - stream.avail_in);
    space = space.last(stream.avail_out);
    // Tapes and some archivers pad a file with zeros.
    if (status == Z_STREAM_END && packed.find_first_not_of('\0') == std::string_view::npos)
      packed = {};
    return status == Z_STREAM_END && inflateReset(&stream) == Z_OK;
  });
#else
  fail(ErrorKind::Unsupported, "gzip needs zlib, which this build lacks");
#endif
}

Bytes unpack_zstd([[maybe_unused]] std::string_view bytes,
                  [[maybe_unused]] const Workers& workers) {
#ifdef SLUICE_HAS_ZSTD
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream(ZSTD_createDCtx(),
                                                                    ZSTD_freeDCtx);
  if (!stream) throw std::bad_alloc();
  return unpack(bytes, "zstd", workers, [&](std::string_view& packed, std::span<char>& space) {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{space.data(), space.size(), 0};
    const size_t left = ZSTD_decompressStream(stream.get(), &out, &in);
    if (ZSTD_isError(left) != 0)
      fail(ErrorKind::File, "its zstd data is damaged: {}", ZSTD_getErrorName(left));
    packed.remove_prefix(in.pos);
    space = space.subspan(out.pos);
    return left == 0;
  });
#else
  fail(ErrorKind::Unsupported, "zstd needs libzstd, which this build lacks");
#endif
}

}  // namespace

// Parallel compressors start with a Zstandard frame that is to be skipped.
bool is_compressed(std::string_view start) {
  return start.starts_with(kGzipMark) || start.starts_with("\x28\xb5\x2f\xfd") ||
         start.starts_with("P*M\x18");
}

Bytes decompress_file(const Bytes& bytes, const Workers& workers) {
  return (bytes.view.starts_with(kGzipMark) ? unpack_gzip : unpack_zstd)(bytes.view, workers);
}

}  // namespace sluice::io
