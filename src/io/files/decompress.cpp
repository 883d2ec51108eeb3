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

struct Unpacking {
  const textual::Source& file;
  const TakeBytes& take;
  const Workers& workers;
};

// A file may be several streams, one after another. `step(packed, space)` advances both, and
// returns whether a stream has just ended.
template <typename Step>
void unpack(const Unpacking& job, std::string_view codec, Step step) {
  constexpr size_t kStepBytes = size_t{1} << 20;
  Buffer<char> out(kStepBytes);
  textual::Excerpt in;
  std::string_view packed;
  for (bool has_ended = false; !has_ended || !packed.empty() || in.end() != job.file.size();) {
    job.workers.throw_if_cancelled();
    if (packed.empty()) packed = (in = job.file.read(in.end(), kStepBytes)).text;
    std::span<char> space = out;
    const size_t offered = packed.size();
    has_ended = step(packed, space);
    if (!has_ended && packed.size() == offered && space.size() == out.size())
      fail(ErrorKind::File, "its {} data ends too soon", codec);
    job.take({out.data(), out.size() - space.size()});
  }
}

void unpack_gzip([[maybe_unused]] const Unpacking& job) {
#ifdef SLUICE_HAS_ZLIB
  constexpr int kGzipOnly = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  unpack(job, "gzip", [&](std::string_view& packed, std::span<char>& space) {
    // Tapes and some archivers pad a file with zeros.
    if (stream.total_in == 0 && packed.starts_with('\0')) {
      packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
      return true;
    }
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
    return status == Z_STREAM_END && inflateReset(&stream) == Z_OK;
  });
#else
  fail(ErrorKind::Unsupported, "gzip needs zlib, which this build lacks");
#endif
}

void unpack_zstd([[maybe_unused]] const Unpacking& job) {
#ifdef SLUICE_HAS_ZSTD
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream(ZSTD_createDCtx(),
                                                                    ZSTD_freeDCtx);
  if (!stream) throw std::bad_alloc();
  unpack(job, "zstd", [&](std::string_view& packed, std::span<char>& space) {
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

void decompress_file(const textual::Source& file, const TakeBytes& take, const Workers& workers) {
  (file.read(0, kGzipMark.size()).text == kGzipMark ? unpack_gzip
                                                    : unpack_zstd)({file, take, workers});
}

}  // namespace sluice::io
