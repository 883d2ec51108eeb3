// The two usual codecs need no Arrow library, which spares the command loading it.
#include "io/parquet/decompress.h"

#ifdef SLUICE_HAS_SNAPPY
#include <snappy-c.h>
#include <snappy-sinksource.h>
#include <snappy.h>
#endif
#ifdef SLUICE_HAS_ZSTD
#include <zstd.h>
#endif

#include "base/buffer.h"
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
