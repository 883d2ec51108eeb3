#include "io/parquet/runs.h"

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::io::parquet {
namespace {

constexpr unsigned kWidest = 32;

u32 packed_at(const char* bytes, u64 index, unsigned width) {
  const u64 bit = index * width;
  return static_cast<u32>((load<u64>(bytes + (bit / 8)) >> (bit % 8)) & ((u64{1} << width) - 1));
}

// Eight numbers take a whole number of bytes, so within them every shift is a constant.
template <unsigned Width>
void unpack_eights(const char* __restrict bytes, size_t eights, u32* __restrict out) {
  for (; eights != 0; --eights, bytes += Width, out += 8) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      ((out[Index] = packed_at(bytes, Index, Width)), ...);
    }(std::make_index_sequence<8>());
  }
}

constexpr auto kUnpackers = []<unsigned... Width>(std::integer_sequence<unsigned, Width...>) {
  return std::array{&unpack_eights<Width>...};
}(std::make_integer_sequence<unsigned, kWidest + 1>());

}  // namespace

RunDecoder::RunDecoder(std::string_view bytes, unsigned width) : cursor_(bytes), width_(width) {
  if (width > kWidest) fail_as_damaged("indices are wider than 32 bits");
}

RunDecoder RunDecoder::of_bare_bits(std::string_view bytes) {
  RunDecoder decoder({}, 1);
  decoder.packed_ = bytes.data();
  decoder.left_ = u64{8} * bytes.size();
  return decoder;
}

void RunDecoder::open_run() {
  const u64 header = cursor_.varint();
  const u64 length = std::min<u64>(header >> 1, ~u32{0});
  if ((header & 1) == 0) {
    const std::string_view value = cursor_.bytes(ceil_div(width_, 8U));
    repeated_ = 0;
    std::memcpy(&repeated_, value.data(), value.size());
    packed_ = nullptr;
    left_ = length;
    return;
  }
  // Some writers leave out the padding of the last eight.
  const std::string_view bytes =
      cursor_.bytes(std::min<u64>(length * width_, cursor_.rest().size()));
  packed_ = bytes.data();
  unpacked_ = 0;
  left_ = width_ == 0 ? 8 * length : u64{8} * bytes.size() / width_;
}

void RunDecoder::unpack(std::span<u32> out) {
  size_t done = 0;
  const auto unpack_one = [&] { out[done++] = packed_at(packed_, unpacked_++, width_); };
  while (done < out.size() && unpacked_ % 8 != 0) unpack_one();
  const size_t eights = (out.size() - done) / 8;
  kUnpackers[width_](packed_ + (unpacked_ / 8 * width_), eights, out.data() + done);
  done += 8 * eights;
  unpacked_ += 8 * eights;
  while (done < out.size()) unpack_one();
}

void RunDecoder::read(std::span<u32> out) {
  while (!out.empty()) {
    if (left_ == 0) open_run();
    const auto part = out.first(static_cast<size_t>(std::min<u64>(left_, out.size())));
    if (packed_ != nullptr) {
      unpack(part);
    } else {
      std::ranges::fill(part, u32{repeated_});
    }
    left_ -= part.size();
    out = out.subspan(part.size());
  }
}

bool RunDecoder::skip_repeats(u32 value, size_t count) {
  if (left_ == 0) open_run();
  if (packed_ != nullptr || repeated_ != value || left_ < count) return false;
  left_ -= count;
  return true;
}

}  // namespace sluice::io::parquet
